import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { createCertificate } from '#hack/sim/certificate.js';
import { KubeClient } from '#runtime/client.js';
import { parseUntrustedKubeconfig } from '#runtime/kubeconfig.js';

const nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };

describe('the Kubernetes client, with a server that wants a client certificate', () => {
  const tunnels = [];
  let certificate, server, proxy;

  async function patchWith(cluster, user) {
    const text = JSON.stringify({
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [
        {
          name: 'a',
          cluster: {
            server: `https://127.0.0.1:${server.address().port}`,
            'certificate-authority-data': btoa(certificate.ca),
            ...cluster,
          },
        },
      ],
      users: [
        {
          name: 'a',
          user: {
            'client-certificate-data': btoa(certificate.cert),
            'client-key-data': btoa(certificate.key),
            ...user,
          },
        },
      ],
    });
    const client = new KubeClient(parseUntrustedKubeconfig(text));
    const answer = await client.patch(nodes, { name: 'n' }, {}, new AbortController().signal).catch((error) => error);
    await client.close();
    return answer;
  }

  before(async () => {
    certificate = await createCertificate();
    server = https.createServer({ ...certificate, requestCert: true }, (request, response) =>
      response.end(JSON.stringify({ authorized: request.socket.authorized })),
    );
    proxy = http.createServer().on('connect', (request, socket) => {
      tunnels.push(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect(server.address().port, '127.0.0.1'), socket, () => {});
    });
    await Promise.all([server, proxy].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
  });
  after(() => [server, proxy].forEach((each) => each.close()));

  it('presents the one in the kubeconfig', async () => {
    expect(await patchWith()).to.eql({ authorized: true });
  });

  it("does so through the kubeconfig's proxy", async () => {
    expect(await patchWith({ 'proxy-url': `http://127.0.0.1:${proxy.address().port}` })).to.eql({ authorized: true });
    expect(tunnels).to.eql([`127.0.0.1:${server.address().port}`]);
  });

  it('checks the name that tls-server-name gives', async () => {
    expect((await patchWith({ 'tls-server-name': 'other.test' })).message).to.include('other.test');
  });

  it('says when a key is unusable', async () => {
    expect((await patchWith({}, { 'client-key-data': btoa('not a key') })).message).to.include(
      'certificates are unusable',
    );
  });
});
