import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { expect } from 'chai';
import { certificateOf } from '#hack/lab/control-plane.js';
import { freePort } from '#hack/lab/ports.js';
import { probe } from '../support/managers.js';
import { scenario } from '../support/scenario.js';

const REVIEW = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'ConversionReview',
  request: { uid: 'u', desiredAPIVersion: 'infrastructure.cluster.x-k8s.io/v1beta2', objects: [] },
};

scenario(
  'after SIGTERM the manager releases its lease, still serves the webhooks, and sends their callers elsewhere',
  { manager: false },
  async (t) => {
    const webhookPort = await freePort();
    // The API server keeps its connections in the same way.
    const agent = new Agent({ keepAlive: true, ca: certificateOf(t.plane) });
    t.defer(() => agent.destroy());
    const callWebhook = async () => {
      const sent = request(`https://127.0.0.1:${webhookPort}/convert`, { method: 'POST', agent });
      const [reply] = await once(sent.end(JSON.stringify(REVIEW)), 'response');
      await once(reply.resume(), 'end');
      return { status: reply.statusCode, reused: sent.reusedSocket, connection: reply.headers.connection };
    };
    await t.startManager({ webhookPort, args: ['--leader-elect'] });
    await t.eventually(async () => expect(await probe(t.manager, '/syncedz')).to.equal(200));
    expect(await callWebhook()).to.eql({ status: 200, reused: false, connection: 'keep-alive' });

    t.manager.signal('SIGTERM');
    await t.eventually(async () =>
      expect(await t.manager.metrics()).to.match(/^leader_election_master_status\{.*\} 0$/m),
    );
    expect(await callWebhook()).to.eql({ status: 200, reused: true, connection: 'close' });
    expect(await callWebhook()).to.eql({ status: 200, reused: false, connection: 'close' });
    expect(await probe(t.manager, '/readyz')).to.equal(503);
    expect(await t.manager.exited).to.equal(0);
  },
);
