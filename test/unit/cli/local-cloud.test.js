import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'yaml';
import { loadFromEnvironment, loadLocalCloud, loadOpenrc } from '#cli/shared/local-cloud.js';
import { readOpenrc } from '#cli/shared/openrc.js';
import { scratchDirectory } from '#hack/lab/processes.js';
import { CloudConfigError } from '#openstack/config.js';

const HORIZON = `#!/usr/bin/env bash
# It's the "Identity" service.
export OS_AUTH_URL=https://cloud.example:5000
export OS_PROJECT_ID=012345
export OS_USER_DOMAIN_NAME="Default"
if [ -z "$OS_USER_DOMAIN_NAME" ]; then unset OS_USER_DOMAIN_NAME; fi
export OS_TENANT_ID=old
unset OS_TENANT_ID
export OS_USERNAME="alice"
echo "Please enter your OpenStack Password for project $OS_PROJECT_NAME as user $OS_USERNAME: "
read -sr OS_PASSWORD_INPUT
export OS_PASSWORD=$OS_PASSWORD_INPUT
export OS_REGION_NAME=""
export OS_INTERFACE=public
`;

describe('a cloud from this machine', () => {
  let scratch;
  before(() => (scratch = scratchDirectory('local-cloud')));

  function folder(files) {
    const root = mkdtempSync(join(scratch, 'case-'));
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
    return root;
  }
  const entryOf = ({ cloudsYaml, cloudName }) => parse(cloudsYaml, { version: '1.1' }).clouds[cloudName];

  it('is one entry with secure.yaml on top, and the text of its CA in place of the path', async () => {
    const root = folder({
      'clouds.yaml':
        'clouds:\n  a: {auth: {username: u, project-id: 012}, cacert: ca.pem}\n  b: {auth: {password: other}}',
      'ca.pem': 'PEM',
      '.config/openstack/secure.yaml': 'clouds:\n  a: {auth: {password: no}}',
    });
    const cloud = await loadLocalCloud('a', { env: { HOME: root, OS_CLIENT_CONFIG_FILE: join(root, 'clouds.yaml') } });
    expect(entryOf(cloud)).to.deep.equal({ auth: { username: 'u', project_id: '012', password: 'no' } });
    expect(cloud.cloudsYaml).to.not.include('other');
    expect(cloud.cacert).to.equal('PEM');
  });

  it("is read from Horizon's openrc file, with the password asked for or from the environment", async () => {
    const path = join(folder({ rc: `\uFEFF${HORIZON.replaceAll('\n', '\r\n')}` }), 'rc');
    const asked = await loadOpenrc('x', path, { env: {}, askPassword: async (user) => `of ${user}` });
    expect(entryOf(asked)).to.deep.equal({
      auth: {
        auth_url: 'https://cloud.example:5000',
        project_id: '012345',
        user_domain_name: 'Default',
        username: 'alice',
        password: 'of alice',
      },
      interface: 'public',
    });
    expect(entryOf(await loadOpenrc('x', path, { env: { OS_PASSWORD: 'set' } })).auth.password).to.equal('set');
  });

  it('takes only the variables that describe a cloud', async () => {
    const env = {
      OS_AUTH_URL: 'https://c',
      OS_TOKEN: 't',
      OS_INSECURE: 'true',
      OS_CACERT: '/none',
      OS_OTHER: 'x',
      PATH: '/',
    };
    expect(entryOf(await loadFromEnvironment('x', { env, region: 'r' }))).to.deep.equal({
      auth: { auth_url: 'https://c', token: 't' },
      region_name: 'r',
      verify: false,
    });
  });
});

describe('an openrc file', () => {
  const read = (text, env = {}) => readOpenrc(text, 'rc', env);

  for (const [text, value] of [
    ['export OS_A=\'a $b "c" #d\'', 'a $b "c" #d'],
    ['export OS_A="a \\$b \\"c\\" \\d"', 'a $b "c" \\d'],
    ['OS_A=a\\ b#c # comment', 'a b#c'],
    ['HOST=h; export OS_A=https://${HOST}:5000/$HOST', 'https://h:5000/h'],
    ['export OS_B=1 OS_A=2', '2'],
    ['declare -x OS_A="${OS_A:-fallback}"', 'fallback'],
    ["export OS_A='two\nlines'", 'two\nlines'],
    ['export OS_A=1\nexport OS_A=2\n# export OS_A=3', '2'],
  ]) {
    it(`reads ${JSON.stringify(text)} as a shell would`, () => expect(read(text).OS_A).to.equal(value));
  }

  for (const [text, message] of [
    ['\nexport OS_A=$(pass show marker)', 'line 2: OS_A comes from a command'],
    ['export OS_A="`marker`"', 'comes from a command'],
    ['export OS_A=pa$marker', 'single quotes'],
    ['export OS_A=two marker', 'needs single quotes'],
    ['export OS_A="marker', 'a quote is not closed'],
    ['export OS_A = marker', 'no space around'],
    ['if true; then\n  OS_A=1\nelse\n  OS_A=2\nfi', 'line 4: OS_A depends on a condition'],
  ]) {
    it(`explains ${JSON.stringify(text)} without guessing or quoting it`, () => {
      expect(() => read(text))
        .to.throw(CloudConfigError, message)
        .with.property('message')
        .that.does.not.include('marker');
    });
  }

  it("takes a command's value from the environment", () => {
    expect(read('export OS_A=$(pass show a)', { OS_A: 'set' })).to.deep.equal({ OS_A: 'set' });
  });

  it('keeps any value in single quotes', () => {
    const property = fc.property(
      fc.string(),
      (value) => read(`export OS_A='${value.replaceAll("'", "'\\''")}'\n`).OS_A === value,
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
