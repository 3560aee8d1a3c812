import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import { stringify } from 'yaml';
import { scratchDirectory } from '#hack/lab/processes.js';
import { KubeconfigError } from '#runtime/errors.js';
import { loadConnection, parseUntrustedKubeconfig } from '#runtime/kubeconfig.js';

function kubeconfig({ name = 'lab', cluster, user = { token: 'marker' } } = {}) {
  return stringify({
    'current-context': name,
    clusters: [{ name, cluster: { server: `https://${name}.test:6443`, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: `${name}-system` } }],
  });
}

describe('loading a kubeconfig', () => {
  const environment = process.env;
  let directory;

  function write(name, text) {
    writeFileSync(join(directory, name), text, { mode: 0o700 });
    return join(directory, name);
  }

  const load = (text, options) => loadConnection({ kubeconfig: write('config', text), ...options });
  const problem = (loading) => loading.then(expect.fail, (error) => error.message);

  before(() => (directory = scratchDirectory('kubeconfig')));
  beforeEach(() => (process.env = { PATH: environment.PATH }));
  afterEach(() => (process.env = environment));

  it('reads a file with a byte-order mark and CRLF', async () => {
    const connection = await load(`\ufeff${kubeconfig().replaceAll('\n', '\r\n')}`);
    expect([connection.server.href, connection.namespace]).to.eql(['https://lab.test:6443/', 'lab-system']);
    expect(await connection.credentials()).to.include({ authorization: 'Bearer marker' });
  });

  it('merges the files of KUBECONFIG, resolving paths from the file that names them', async () => {
    mkdirSync(join(directory, 'b'));
    write('b/ca.crt', 'the CA');
    const second = write('b/config', kubeconfig({ name: 'b', cluster: { 'certificate-authority': 'ca.crt' } }));
    process.env.KUBECONFIG = [join(directory, 'absent'), write('a', kubeconfig({ name: 'a' })), second].join(delimiter);
    expect((await loadConnection()).server.hostname).to.equal('a.test');
    expect((await loadConnection({ context: 'b' })).ca).to.equal('the CA');
  });

  it("uses a pod's ServiceAccount, unless KUBECONFIG is set", async () => {
    for (const name of ['token', 'namespace', 'ca.crt']) write(name, `the-${name}`);
    Object.assign(process.env, { KUBERNETES_SERVICE_HOST: '2001:db8::1', KUBERNETES_SERVICE_PORT: '6443' });
    const connection = await loadConnection({ serviceAccount: directory });
    expect(connection.server.href).to.equal('https://[2001:db8::1]:6443/');
    expect(connection).to.include({ namespace: 'the-namespace', ca: 'the-ca.crt' });
    expect(await connection.credentials()).to.include({ authorization: 'Bearer the-token' });
    process.env.KUBECONFIG = write('config', kubeconfig());
    expect((await loadConnection({ serviceAccount: directory })).server.hostname).to.equal('lab.test');
  });

  it('reads a token file again once its token is refused', async () => {
    write('token', 'old\n');
    const { credentials } = await load(kubeconfig({ user: { tokenFile: 'token' } }));
    const old = await credentials();
    write('token', 'new\n');
    expect(await credentials()).to.include({ authorization: 'Bearer old' });
    expect(await credentials(old)).to.include({ authorization: 'Bearer new' });
  });

  it('gets a token from an exec plugin', async () => {
    write('plugin', '#!/bin/sh\necho "{\\"status\\":{\\"token\\":\\"$1-$SUFFIX\\"}}"\n');
    const exec = { command: './plugin', args: ['from'], env: [{ name: 'SUFFIX', value: 'plugin' }] };
    const { credentials } = await load(kubeconfig({ user: { exec } }));
    expect(await credentials()).to.include({ authorization: 'Bearer from-plugin' });
  });

  it('names an exec plugin that fails', async () => {
    const { credentials } = await load(kubeconfig({ user: { exec: { command: './absent' } } }));
    expect(await problem(credentials())).to.include('exec plugin ./absent failed');
  });

  it('uses the current id token of an oidc auth-provider', async () => {
    const token = `e30.${Buffer.from('{"exp":99999999999}').toString('base64url')}.x`;
    const { credentials } = await load(
      kubeconfig({ user: { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } } }),
    );
    expect(await credentials()).to.include({ authorization: `Bearer ${token}` });
  });

  it('says what is wrong without quoting credentials', async () => {
    expect(await problem(loadConnection({ kubeconfig: '/absent' }))).to.include('no kubeconfig at /absent');
    expect(await problem(load(''))).to.include('no current-context');
    expect(await problem(load(kubeconfig(), { context: 'typo' }))).to.include('no context "typo"');
    expect(await problem(load('users: marker')))
      .to.include('not a kubeconfig: users')
      .and.not.include('marker');
    expect(await problem(load('a: b\ntoken: marker: c')))
      .to.include('line 2: not valid YAML')
      .and.not.include('marker');
  });
});

describe("a workload cluster's kubeconfig", () => {
  it('may embed its credentials', async () => {
    const user = { 'client-certificate-data': btoa('cert'), 'client-key-data': btoa('key') };
    expect(await parseUntrustedKubeconfig(kubeconfig({ user })).credentials()).to.include({ cert: 'cert', key: 'key' });
  });

  for (const [section, field, value] of [
    ['user', 'exec', { command: 'true' }],
    ['user', 'auth-provider', { name: 'oidc' }],
    ['user', 'tokenFile', 'token'],
    ['user', 'client-certificate', 'tls.crt'],
    ['user', 'client-key', 'tls.key'],
    ['cluster', 'certificate-authority', 'ca.crt'],
    ['cluster', 'server', 'file:///config'],
  ]) {
    it(`is refused for ${field}: ${JSON.stringify(value)}`, () => {
      expect(() => parseUntrustedKubeconfig(kubeconfig({ [section]: { [field]: value } }))).to.throw(
        KubeconfigError,
        field,
      );
    });
  }

  it('is refused when it is huge or deeply nested', () => {
    expect(() => parseUntrustedKubeconfig('#'.repeat(200_000))).to.throw(KubeconfigError, '128 KiB');
    expect(() => parseUntrustedKubeconfig('['.repeat(130_000))).to.throw(
      KubeconfigError,
      'nested deeper than the limit',
    );
    expect(() => parseUntrustedKubeconfig(']'.repeat(130_000))).to.throw(KubeconfigError, 'limit');
  });
});
