import { expect } from 'chai';
import { proxyFor } from '#runtime/agent.js';

describe('the choice of a proxy', () => {
  it('follows the scheme, in either case of the variable', () => {
    const env = { https_proxy: 'secure.test:3128', HTTP_PROXY: 'http://plain.test' };
    expect(proxyFor(new URL('https://cloud.test'), env)).to.equal('http://secure.test:3128');
    expect(proxyFor(new URL('http://cloud.test'), env)).to.equal('http://plain.test');
    expect(proxyFor(new URL('https://cloud.test'), {})).to.equal(false);
  });

  for (const [NO_PROXY, exempt, proxied] of [
    ['cloud.test', ['cloud.test', 'nova.cloud.test:8774'], ['mycloud.test']],
    ['other.test, .Cloud.test', ['nova.cloud.test'], ['cloud.test.example']],
    ['*.cloud.test', ['nova.cloud.test'], ['other.test']],
    ['cloud.test:443', ['cloud.test'], ['cloud.test:5000']],
    ['192.0.2.0/25,192.0.2.0/99,nonsense/8', ['192.0.2.127'], ['192.0.2.128', 'cloud.test']],
    ['2001:db8::/64,2001:db8:1::1', ['[2001:db8::5]', '[2001:db8:1::1]:6443'], ['[2001:db8:1::2]']],
    ['*', ['cloud.test'], []],
  ]) {
    it(`honours NO_PROXY=${NO_PROXY}`, () => {
      const direct = (host) => !proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'proxy.test', NO_PROXY });
      expect([...exempt, ...proxied].filter(direct)).to.eql(exempt);
    });
  }
});
