import { expect } from 'chai';
import { parseAddress, parseCipherSuites, parseDuration } from '#cli/shared/flag-values.js';

describe("the values of the manager's flags", () => {
  it('reads durations as Go does', () => {
    expect(['10m0s', '1h30m', '1.5s', '250ms', '2000us'].map(parseDuration)).to.eql([600_000, 5_400_000, 1500, 250, 2]);
  });

  it('refuses a duration with no unit, or that a timer cannot hold', () => {
    for (const text of ['', '10', '10 s', '1d', '-1s', '0s', '1000h'])
      expect(() => parseDuration(text), text).to.throw('Use a duration');
  });

  it('reads addresses as Go does', () => {
    expect([':9440', 'localhost:80', '[::1]:8443', '0'].map(parseAddress)).to.eql([
      { host: undefined, port: 9440 },
      { host: 'localhost', port: 80 },
      { host: '::1', port: 8443 },
      false,
    ]);
    for (const text of ['9440', 'localhost', ':70000']) expect(() => parseAddress(text), text).to.throw('HOST:PORT');
  });

  it("turns IANA's cipher suite names into OpenSSL's", () => {
    const suites = [
      'TLS_AES_128_GCM_SHA256',
      'TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA',
      'TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384',
      'TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256',
      'TLS_RSA_WITH_AES_128_GCM_SHA256',
    ];
    expect(parseCipherSuites(suites.join())).to.eql([
      'ECDHE-ECDSA-AES128-SHA',
      'ECDHE-RSA-AES256-GCM-SHA384',
      'ECDHE-RSA-CHACHA20-POLY1305',
      'AES128-GCM-SHA256',
    ]);
    expect(() => parseCipherSuites('TLS_RSA_WITH_RC4_128_SHA')).to.throw('TLS_RSA_WITH_RC4_128_SHA is unknown');
  });
});
