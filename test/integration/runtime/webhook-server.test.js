import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { webhooks } from '#api/webhooks.js';
import { parseCipherSuites } from '#cli/shared/flag-values.js';
import { freePort } from '#hack/lab/ports.js';
import { scratchDirectory } from '#hack/lab/processes.js';
import { eventually } from '#hack/lab/wait.js';
import { createCertificate } from '#hack/sim/certificate.js';
import { serve } from '#runtime/server.js';
import { webhookResponder } from '#runtime/webhook.js';

const review = (annotation = '') =>
  JSON.stringify({
    request: {
      uid: 'u',
      desiredAPIVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
      objects: [
        {
          apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta2',
          kind: 'OpenStackCluster',
          metadata: { annotations: { annotation } },
          spec: {},
        },
      ],
    },
  });

describe('the webhook server', () => {
  const warnings = [];
  let certDirectory, port, stop, current;

  function install({ cert, key }) {
    writeFileSync(join(certDirectory, 'tls.crt'), cert);
    writeFileSync(join(certDirectory, 'tls.key'), key);
  }

  const open = (options) =>
    request({
      host: '127.0.0.1',
      port,
      path: '/convert',
      method: 'POST',
      ca: current.ca,
      agent: false,
      headers: { connection: 'keep-alive' },
      ...options,
    });

  async function answerTo(outgoing) {
    const [reply] = await once(outgoing, 'response');
    const { serialNumber } = reply.socket.getPeerCertificate();
    const answer = { status: reply.statusCode, serialNumber, body: await text(reply) };
    outgoing.on('error', () => {}).destroy();
    return answer;
  }

  const post = (body, options) => answerTo(open(options).end(body));

  before(async () => {
    [certDirectory, port, current] = [scratchDirectory('webhook'), await freePort(), await createCertificate()];
    install(current);
    const tls = {
      certDirectory,
      minVersion: 'TLSv1.2',
      ciphers: parseCipherSuites('TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384'),
    };
    const log = { info() {}, warn: (_, message) => warnings.push(message) };
    stop = await serve(
      { name: 'webhooks', address: { host: '127.0.0.1', port }, tls, log },
      webhookResponder(webhooks),
    );
  });
  after(() => stop());

  it('answers a large review, whatever its strings hold', async () => {
    const { status, body } = await post(review('\\"[{'.repeat(500_000)));
    expect([status, JSON.parse(body).response.result.status]).to.eql([200, 'Success']);
  });

  it('refuses a body that announces more than the limit, without waiting for it', async () => {
    const outgoing = open({ headers: { 'content-length': 2 ** 30 } });
    outgoing.flushHeaders();
    expect(await answerTo(outgoing)).to.include({ status: 413, body: 'the body is larger than the limit of 16 MiB\n' });
  });

  it('refuses a body that does not end', async () => {
    const outgoing = open();
    outgoing.write(Buffer.alloc(17 * 2 ** 20, ' '));
    expect(await answerTo(outgoing)).to.include({ status: 413 });
  });

  it('refuses deep nesting', async () => {
    expect((await post('['.repeat(5_000_000))).body).to.include('limit of 100 levels');
  });

  it('refuses what is not a review, and goes on serving', async () => {
    for (const body of ['', '{', 'null', '{"request":7}']) expect(await post(body), body).to.include({ status: 400 });
    expect(await post('', { method: 'GET' })).to.include({ status: 405 });
    expect(await post(review(), { path: '/constructor' })).to.include({ status: 404 });
    expect(await post(review())).to.include({ status: 200 });
  });

  it('keeps its certificate through a half-written renewal, then serves the new one', async () => {
    const renewed = await createCertificate();
    install({ cert: renewed.cert, key: current.key });
    await eventually(async () => {
      await post(review());
      expect(warnings.join()).to.include('serving the old one');
    });
    install((current = renewed));
    const { serialNumber } = new X509Certificate(renewed.cert);
    await eventually(async () => expect(await post(review())).to.include({ serialNumber }));
  });

  it('offers only the chosen cipher suites below TLS 1.3', async () => {
    const offer = (ciphers) => post(review(), { maxVersion: 'TLSv1.2', ciphers }).catch((error) => error);
    expect(await offer('ECDHE-ECDSA-AES256-GCM-SHA384')).to.include({ status: 200 });
    expect((await offer('ECDHE-ECDSA-AES128-GCM-SHA256')).message).to.include('handshake failure');
    expect(await post(review(), { minVersion: 'TLSv1.3' })).to.include({ status: 200 });
  });
});
