import { rootCertificates } from 'node:tls';
import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { CloudConfigError, readCloudConfig } from '#openstack/config.js';

const CLEAN = `clouds:
  demo:
    auth:
      auth_url: https://cloud.example/v3
      username: alice
      password: marker-9
      project_name: web
      user_domain_name: Default
      project_domain_name: Default
    region_name: one
`;
const read = (cloudsYaml, more) => readCloudConfig({ cloudsYaml, cloudName: 'demo', ...more });
const edit = (from, to) => CLEAN.replace(from, () => to);
const withAuth = (auth) =>
  read(stringify({ clouds: { demo: { auth: { auth_url: 'https://c', ...auth } } } })).auth.request;

describe('clouds.yaml', () => {
  it('gives the login that Keystone expects, as plain data', () => {
    const config = read(CLEAN);
    const domain = { name: 'Default' };
    expect(config).to.include({ identityUrl: 'https://cloud.example/v3', region: 'one', verify: true });
    expect(JSON.parse(JSON.stringify(config)).auth.request).to.deep.equal({
      identity: { methods: ['password'], password: { user: { name: 'alice', domain, password: 'marker-9' } } },
      scope: { project: { name: 'web', domain } },
    });
  });

  for (const [what, text] of Object.entries({
    'a byte-order mark and CRLF': Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`),
    'hyphenated keys': CLEAN.replaceAll('_', '-'),
    'no /v3': edit('/v3', ''),
    'a trailing slash and the default port': edit('/v3', ':443/v3/'),
    tenant_name: edit('project_name', 'tenant_name'),
    'one domain for both': edit('user_domain_name: Default\n      project_domain_name', 'domain_name'),
    'the project beside auth': `${edit('      project_name: web\n', '')}    project_name: web\n`,
    'a list of one region': edit('region_name: one', 'regions: [one]'),
    'values for a region': edit('cloud.example', 'other').replace(
      'region_name: one',
      'regions: [{name: one, values: {auth: {auth_url: "https://cloud.example"}}}]',
    ),
    'anchors and merges': `base: &base {username: alice, password: other}\n${edit('username: alice', '<<: *base')}`,
    'several clouds and noise': `---\ncache: {a: 1}\n${CLEAN}    identity_api_version: 3\n    profile: ovh\n  other: 3\n---\n`,
    'empty values': `${CLEAN}    interface:\n    auth_type: null\n`,
    'paths that must stay unopened': `${CLEAN}    cacert: /no/such/ca.pem\n    auth_type: v3password\n`,
  })) {
    it(`reads ${what} like the clean file`, () => expect(read(text)).to.deep.equal(read(CLEAN)));
  }

  it('keeps numbers and words as they were typed', () => {
    for (const typed of ['012345', '1e5', '123456789012345678901234567890', '0x1F', 'no', '1.10', 'a{region_name}']) {
      const { auth } = read(edit('marker-9', typed).replace('project_name: web', `project_id: ${typed}`));
      expect([auth.secret, auth.request.scope.project.id]).to.deep.equal([typed, typed]);
    }
  });

  it('sends no scope with an application credential, and infers its type', () => {
    expect(
      withAuth({ application_credential_id: 'i', application_credential_secret: 's', project_id: 'p' }),
    ).to.deep.equal({
      identity: { methods: ['application_credential'], application_credential: { id: 'i', secret: 's' } },
    });
    const named = withAuth({ application_credential_name: 'n', application_credential_secret: 's', user_id: 'u' });
    expect(named.identity.application_credential).to.deep.equal({ name: 'n', secret: 's', user: { id: 'u' } });
  });

  it('sends one form of each domain, and prefers ids', () => {
    const request = withAuth({
      username: 'u',
      password: 'p',
      user_domain_id: 'd',
      user_domain_name: 'D',
      project_id: 'i',
      project_name: 'n',
    });
    expect(request.identity.password.user.domain).to.deep.equal({ id: 'd' });
    expect(request.scope).to.deep.equal({ project: { id: 'i' } });
  });

  it('takes a token and a trust', () => {
    expect(withAuth({ token: 't', trust_id: 'r' })).to.deep.equal({
      identity: { methods: ['token'], token: { id: 't' } },
      scope: { 'OS-TRUST:trust': { id: 'r' } },
    });
  });

  it("lets the caller's region choose among several, and puts it in auth_url", () => {
    const text = edit('region_name: one', 'regions: [one, two]').replace('cloud.', 'iam.{region_name}.');
    expect(read(text, { region: 'two' })).to.include({ region: 'two', identityUrl: 'https://iam.two.example/v3' });
  });

  it('lets no region change the host of auth_url', () => {
    for (const region of ['other.example/', 'a.b', 'a@b', 'a#', 'a:1']) {
      expect(() => read(edit('cloud.', '{region_name}.cloud.'), { region })).to.throw(
        CloudConfigError,
        'letters, digits',
      );
    }
  });

  it('reads the TLS settings', () => {
    for (const line of ['verify: False', 'insecure: true'])
      expect(read(`${CLEAN}    ${line}\n`).verify).to.equal(false);
    expect(read(CLEAN, { cacert: ' \n' }).cacert).to.equal(undefined);
    const pem = rootCertificates[0];
    expect(read(CLEAN, { cacert: `# ours\r\n${pem.replaceAll('\n', '\r\n')}` }).cacert).to.include(pem.slice(30, 60));
    expect(() => read(CLEAN, { cacert: btoa(pem) })).to.throw(CloudConfigError, 'encoded twice');
    expect(() => read(CLEAN, { cacert: pem.replace('\nMII', '\nAAA') })).to.throw(CloudConfigError, 'certificate 1');
  });

  const bomb = Array.from({ length: 12 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);
  for (const [what, text, message] of [
    ["Horizon's file with no password", edit('      password: marker-9\n', ''), 'auth.password is missing. Horizon'],
    ['base64 applied twice', btoa(CLEAN), 'encoded twice'],
    ['an openrc file', 'export OS_AUTH_URL=https://c\n', 'openrc'],
    ['an empty file', '\n', 'it is empty'],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'save it as UTF-8'],
    ['another cloud name', edit('demo', 'openstack'), 'no cloud named "demo"; it has "openstack"'],
    ['a tab', edit('      username', '\tusername'), 'line 5: not valid YAML: indent with spaces'],
    ['a key twice', edit('username', 'password'), 'line 6: this key appears twice'],
    ...['*', '!', '@', '%', '| ', 'a: '].map((start) => [
      `a password that starts with ${start}`,
      edit('marker', `${start}marker`),
      /line 6: .*single quotes/,
    ]),
    ['a password in braces', edit('marker-9', '{marker-9}'), 'password must be text'],
    ['several regions', edit('one', 'one,two'), 'several regions ("one", "two")'],
    [
      'a profile alone',
      edit('auth_url: https://cloud.example/v3', 'profile: ovh'),
      'auth.auth_url is missing, and profile "ovh"',
    ],
    ['Identity v2', edit('/v3', '/v2.0/'), 'Identity v2.0'],
    ['no scheme', edit('https://', ''), 'auth_url must be a URL'],
    ['a password in the URL', edit('https://', 'https://a:marker@'), 'must not contain'],
    ['Kerberos', `${CLEAN}    auth_type: v3fedkerb\n`, 'auth_type "v3fedkerb" is not supported'],
    ['no domain', CLEAN.replace(/.*domain.*\n/g, ''), 'auth.user_domain_name is missing'],
    ['an unknown interface', `${CLEAN}    interface: pubic\n`, 'public, internal or admin'],
    ['two documents', `${CLEAN}---\n${CLEAN}`, 'line 11: a second document'],
    ['a huge file', CLEAN + '#'.repeat(300_000), 'limit of 256 KiB'],
    ['a dense file', `${CLEAN}x: [${'1,'.repeat(100_000)}]`, 'limit of 20000 YAML tokens'],
    ['deep nesting', `${CLEAN}x: ${'['.repeat(100_000)}`, 'line 11: nested deeper than the limit of 64'],
    ['an alias bomb', `${CLEAN}a0: &a0 x\n${bomb.join('\n')}`, 'aliases expand'],
    ['a circular alias', `${CLEAN}a: &a {<<: *a}`, 'its own parent'],
  ]) {
    it(`names the cause for ${what}, without the password`, () => {
      expect(() => read(text))
        .to.throw(CloudConfigError, message)
        .with.property('message')
        .that.does.not.include('marker');
    });
  }

  it('keeps any password that a YAML writer can write', () => {
    const property = fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (password) => {
      expect(withAuth({ user_id: 'u', password }).identity.password.user.password).to.equal(password);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('either reads a damaged file or explains it', () => {
    const pieces = fc.constantFrom(
      ...'\n\t :-[]{}&*!|>\'"#%?,\0',
      '<<: ',
      '\n---\n',
      '__proto__',
      'regions: ',
      '\n    regions:\n    - ',
      '',
    );
    const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(12), pieces), { minLength: 1, maxLength: 4 });
    const property = fc.property(damage, (cuts) => {
      const text = cuts.reduce(
        (rest, [at, length, piece]) => rest.slice(0, at) + piece + rest.slice(at + length),
        CLEAN,
      );
      try {
        expect(read(text).identityUrl).to.match(/^https?:.*\/v3$/);
      } catch (error) {
        if (!(error instanceof CloudConfigError)) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
