import { expect } from 'chai';
import fc from 'fast-check';
import { cloudConfigFiles } from '#cloud/workload/cloud-conf.js';
import { ownerOfClusterName, workloadClusterName } from '#cloud/workload/cluster-name.js';
import { formatGcfg } from '#cloud/workload/gcfg.js';
import { claimOnBalancer, ownsFloatingIp } from '#cloud/workload/proof.js';
import { readCloudConfig } from '#openstack/config.js';
import { requestsOf, serviceName } from '../../support/leftovers.js';

const OWNER = '0123456789abcdef01234567';
const NAME = `demo-${OWNER}`;
const ANOTHER = `demo-${'f'.repeat(24)}`;

describe("a workload cluster's name", () => {
  it('is the one that earlier releases gave', () => {
    expect(workloadClusterName('demo', OWNER)).to.equal(NAME);
    expect(workloadClusterName(`a.${'b'.repeat(35)}.c`, OWNER)).to.equal(`a-${'b'.repeat(35)}-${OWNER}`);
  });

  it('is a DNS label that leads back to its owner', () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,200}$/, { size: 'large' }), (objectName) => {
        const name = workloadClusterName(objectName, OWNER);
        expect(name).to.match(/^[a-z0-9][a-z0-9-]{0,62}$/);
        expect(ownerOfClusterName(name)).to.equal(OWNER);
      }),
    );
  });
});

describe('cloud.conf', () => {
  const globalOf = (entry) => {
    const auth = { auth_url: 'https://keystone.example/v3', ...entry.auth };
    const config = readCloudConfig({
      cloudsYaml: JSON.stringify({ clouds: { c: { ...entry, auth } } }),
      cloudName: 'c',
    });
    const files = cloudConfigFiles({ config, clusterName: NAME, region: '', settings: {} });
    return files['cloud.conf'].split('\n\n')[0].split('\n').slice(2);
  };

  it('keeps any value on one line, in quotes that give it back', () => {
    const unescaped = { n: '\n', t: '\t', '"': '"', '\\': '\\' };
    const character = fc.oneof(fc.constantFrom(...'\\"\n\t ;#=[]nt\b'), fc.string({ unit: 'grapheme', maxLength: 1 }));
    fc.assert(
      fc.property(fc.string({ unit: character }), (value) => {
        const [, plain, quoted] = /^\[A]\nb=(?:([^\s"\\;#]+)|"((?:[^"\\\n]|\\[nt"\\])*)")\n$/.exec(
          formatGcfg({ A: { b: value } }),
        );
        expect(plain ?? quoted.replace(/\\(.)/g, (_, letter) => unescaped[letter])).to.equal(value);
      }),
    );
  });

  it('refuses what gcfg would change, without showing it', () => {
    for (const password of ['hunter\r2', 'hunter\x002'])
      expect(() => formatGcfg({ Global: { password } })).to.throw(/^(?!.*hunter)the value of password/s);
  });

  it("lets the user's settings win, however they are spelt, and writes subsections", () => {
    const text = formatGcfg(
      { LoadBalancer: { 'lb-method': 'A' } },
      { loadbalancer: { 'LB-Method': 'B' }, 'LoadBalancerClass In': { a: '' } },
    );
    expect(text).to.equal('[LoadBalancer]\nLB-Method=B\n\n[LoadBalancerClass "In"]\na=""\n');
  });

  it('has each way to log in', () => {
    const user = { username: 'u', user_domain_name: 'D' };
    expect(globalOf({ auth: { ...user, password: 'p', project_name: 'n', project_domain_id: 'e' } })).to.eql([
      ...['username=u', 'user-domain-name=D', 'password=p', 'tenant-name=n', 'tenant-domain-id=e'],
    ]);
    expect(globalOf({ auth: { user_id: 'i', password: 'p', trust_id: 't' } })).to.eql([
      'user-id=i',
      'password=p',
      'trust-id=t',
    ]);
    expect(
      globalOf({ auth: { ...user, application_credential_name: 'n', application_credential_secret: 's' } }),
    ).to.eql([
      ...['application-credential-name=n', 'application-credential-secret=s', 'username=u', 'user-domain-name=D'],
    ]);
    expect(() => globalOf({ auth: { token: 't' } })).to.throw('cannot log in with a token');
  });

  it("has the entry's interface, and its choice not to verify", () => {
    const auth = { user_id: 'i', password: 'p', project_id: 'j' };
    expect(globalOf({ auth, interface: 'internal', verify: false }).slice(2)).to.eql([
      'tenant-id=j',
      'os-endpoint-type=internal',
      'tls-insecure=true',
    ]);
  });

  it('asks for internal load balancers where there is no external network', () => {
    const config = readCloudConfig({
      cloudsYaml: 'clouds: {c: {auth: {auth_url: "http://k", user_id: i, password: p}}}',
      cloudName: 'c',
    });
    const files = cloudConfigFiles({ config, octavia: {}, subnetId: 's', settings: {} });
    expect(files['cloud.conf']).to.match(/\[LoadBalancer]\ninternal-lb=true\nsubnet-id=s\n$/);
  });
});

describe("a Service's load balancer", () => {
  const workload = { name: NAME, networkIds: ['own'] };
  const balancer = (cluster, fields) => requestsOf(cluster).balancer('web', { vip_port_id: 'vip', ...fields })[3];
  const claim = (cluster, vip_network_id, fields) =>
    claimOnBalancer(balancer(cluster, { vip_network_id, ...fields }), workload);

  it("is the cluster's by its name anywhere, and by its network unless it has another's name", () => {
    expect([claim(NAME, 'other'), claim('kubernetes', 'own'), claim('my_cluster', 'own')]).to.eql([
      'ours',
      'ours',
      'ours',
    ]);
    expect([claim(ANOTHER, 'own'), claim(NAME, 'own', { name: 'web' })]).to.eql([undefined, undefined]);
  });

  it('never matches a name that only begins or ends with ours, even once it is cut to 255 characters', () => {
    const affix = fc.stringMatching(/^[a-z_-]{0,250}$/, { size: 'max' });
    fc.assert(
      fc.property(affix, affix, fc.boolean(), (before, after, hasPrefix) => {
        const cluster = hasPrefix ? `${before}_${NAME}${after}` : `${NAME}_${after}`;
        return claim(cluster, 'other', { name: serviceName(cluster, 'web').slice(0, 255) }) === undefined;
      }),
    );
  });

  it('is shared if another cluster has tagged it, or created it before a Service of ours had it renamed', () => {
    expect(
      claim('kubernetes', 'own', { tags: [serviceName('kubernetes', 'a'), serviceName(NAME, 'b'), 'env=prod'] }),
    ).to.equal('ours');
    expect(claim(NAME, 'own', { tags: [serviceName(ANOTHER, 'a')] })).to.equal('shared');
    expect(claim(NAME, 'other', { description: balancer(ANOTHER).description })).to.equal('shared');
    expect(claim(NAME, 'other', { description: balancer('kubernetes').description })).to.equal('ours');
  });

  it('takes along only a floating IP that the cloud controller allocated', () => {
    const renamed = balancer(NAME, { description: balancer('kubernetes').description });
    const owns = (fields) => ownsFloatingIp(requestsOf('kubernetes').address('web', fields)[3], [renamed], workload);
    expect([owns({ port_id: 'vip' }), owns({ port_id: '' }), owns({ port_id: 'vip', description: 'shop' })]).to.eql([
      true,
      false,
      false,
    ]);
  });
});
