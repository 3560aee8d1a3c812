import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { expect } from 'chai';
import { createCertificate } from '#hack/sim/certificate.js';
import { KubeClient } from '#runtime/client.js';
import { loadConnection } from '#runtime/kubeconfig.js';
import { folderWith } from '../../support/command.js';
import { call, closeAll, failure, get, listen, stubCloud } from '../openstack/stub-cloud.js';

const nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };

/** A root, an intermediate that it signed, and a certificate for loopback that the intermediate signed. */
function createChain() {
  const cwd = folderWith({});
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const issue = (name, issuer, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const signer = issuer ? ['-CA', `${issuer}.crt`, '-CAkey', `${issuer}.key`] : [];
    const args = ['req', '-x509', '-subj', `/CN=${name}`, '-out', `${name}.crt`, ...key, ...signer, ...more];
    execFileSync('openssl', args, { cwd, stdio: 'pipe' });
    return read(`${name}.crt`);
  };
  const root = issue('root');
  const intermediate = issue('intermediate', 'root');
  const sibling = issue('sibling', 'root');
  const server = issue('server', 'intermediate', '-addext', 'subjectAltName=IP:127.0.0.1');
  return { root, intermediate, sibling, server, tls: { cert: server + intermediate, key: read('server.key') } };
}

/** An API server, and a client whose kubeconfig names a file with `ca`. */
async function apiServer(tls, ca) {
  const server = https.createServer(tls, (_, response) => response.end('{}'));
  const cluster = { server: `https://127.0.0.1:${await listen(server)}`, 'certificate-authority': 'ca.crt' };
  const config = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a' } }],
    clusters: [{ name: 'a', cluster }],
  };
  const folder = folderWith({ 'ca.crt': ca, kubeconfig: JSON.stringify(config) });
  const client = new KubeClient(await loadConnection({ kubeconfig: join(folder, 'kubeconfig') }));
  return { server, caFile: join(folder, 'ca.crt'), ask: () => client.get(nodes, { name: 'n' }, call.signal) };
}

describe('a part of a chain of certificates', () => {
  let chain;
  before(() => (chain = createChain()));
  afterEach(closeAll);

  for (const part of ['root', 'intermediate', 'server']) {
    it(`vouches for a cloud: the ${part}'s`, async () => {
      const cloud = await stubCloud(undefined, chain.tls);
      await cloud.session({ cacert: chain[part] }).send(get(), call);
      expect(cloud.requests).to.have.length(1);
    });

    it(`vouches for an API server: the ${part}'s`, async () => {
      expect(await (await apiServer(chain.tls, chain[part])).ask()).to.eql({});
    });
  }

  it('does not vouch for what another intermediate of its root signed', async () => {
    const cloud = await stubCloud(undefined, chain.tls);
    expect((await failure(cloud.session({ cacert: chain.sibling }).identity(call))).message).to.include('certificate');
    expect((await failure((await apiServer(chain.tls, chain.sibling)).ask())).message).to.include('certificate');
  });
});

describe("the management cluster's CA", () => {
  afterEach(closeAll);

  it('is read again once the API server has a certificate from a new one', async () => {
    const [old, renewed] = await Promise.all([createCertificate(), createCertificate()]);
    const { server, caFile, ask } = await apiServer(old, old.ca);
    await ask();
    server.setSecureContext({ cert: renewed.cert, key: renewed.key });
    server.setTicketKeys(Buffer.alloc(48));
    server.closeAllConnections();
    expect((await failure(ask())).message).to.include('certificate');
    writeFileSync(caFile, renewed.ca);
    expect(await ask()).to.eql({});
  });

  it('is kept while its file is empty', async () => {
    const certificate = await createCertificate();
    const { server, caFile, ask } = await apiServer(certificate, certificate.ca);
    writeFileSync(caFile, '');
    server.prependOnceListener('request', ({ socket }) => socket.destroy());
    await failure(ask());
    expect(await ask()).to.eql({});
  });
});
