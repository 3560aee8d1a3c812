import { once } from 'node:events';
import { request } from 'node:https';
import { expect } from 'chai';
import { certificateOf } from '#hack/lab/control-plane.js';
import { freePort } from '#hack/lab/ports.js';
import { probe } from '../support/managers.js';
import { scenario } from '../support/scenario.js';

scenario(
  'after SIGTERM the manager releases its lease, and still serves the webhooks',
  { manager: false },
  async (t) => {
    const webhookPort = await freePort();
    await t.startManager({ webhookPort, args: ['--leader-elect'] });
    await t.eventually(async () => expect(await probe(t.manager, '/syncedz')).to.equal(200));

    t.manager.signal('SIGTERM');
    await t.eventually(async () =>
      expect(await t.manager.metrics()).to.match(/^leader_election_master_status\{.*\} 0$/m),
    );
    const options = { method: 'POST', ca: certificateOf(t.plane), agent: false };
    const review = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'ConversionReview',
      request: { uid: 'u', desiredAPIVersion: 'infrastructure.cluster.x-k8s.io/v1beta2', objects: [] },
    };
    const [reply] = await once(
      request(`https://127.0.0.1:${webhookPort}/convert`, options).end(JSON.stringify(review)),
      'response',
    );
    expect([reply.resume().statusCode, await probe(t.manager, '/readyz')]).to.eql([200, 503]);
    expect(await t.manager.exited).to.equal(0);
  },
);
