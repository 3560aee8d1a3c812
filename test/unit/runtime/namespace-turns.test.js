// What all namespaces share of the management cluster's API server.

import http from 'node:http';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { Budget } from '#runtime/budget.js';
import { KubeClient } from '#runtime/client.js';
import { EventRecorder } from '#runtime/events.js';
import { createLogger } from '#runtime/log.js';
import { ManualClock } from '../../support/clock.js';
import { call, closeAll, listen } from '../openstack/stub-cloud.js';

const secrets = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };

describe('a namespace with very much to do', () => {
  afterEach(closeAll);

  /** A client whose server answers nothing by itself, with 200 requests of one namespace under way. */
  async function busyClient() {
    const [held, clock] = [[], new ManualClock()];
    const port = await listen(http.createServer((_, response) => held.push(response)));
    const connection = { server: new URL(`http://127.0.0.1:${port}`), credentials: async () => ({}) };
    const client = new KubeClient(connection, { clock });
    const read = (namespace) => client.get(secrets, { namespace, name: 's' }, call.signal);
    const reads = Promise.allSettled(Array.from({ length: 200 }, () => read('busy')));
    await eventually(() => expect(held).to.have.length(16));
    return { held, clock, client, read, reads };
  }

  it("takes turns with another's requests", async () => {
    const { held, clock, read } = await busyClient();
    read('quiet').catch(() => undefined);
    await clock.advance(0);
    for (const response of held.slice(0, 2)) response.end('{}');
    await eventually(() => expect(held).to.have.length(18));
    expect(held.slice(16).map(({ req }) => req.url)).to.include('/api/v1/namespaces/quiet/secrets/s');
    await clock.advance(60_000);
  });

  it('counts as congested, alone, until its requests have gone', async () => {
    const { clock, client, reads } = await busyClient();
    expect([client.isCongested('busy'), client.isCongested('quiet')]).to.eql([true, false]);
    await clock.advance(30_000);
    await reads;
    expect(client.isCongested('busy')).to.equal(false);
  });

  it("has the wait for a turn count as part of a request's time", async () => {
    const { clock, reads } = await busyClient();
    await clock.advance(30_000);
    for (const { reason } of await reads) expect(reason.message).to.match(/^get Secret busy\/s: no .* in 30 s$/);
  });

  it("neither crowds out another's events nor spends their budget", async () => {
    const [written, clock] = [[], new ManualClock()];
    const client = { create: async (_, event) => void written.push(event.message) };
    const budget = new Budget(clock, { perSecond: 1, burst: 10 });
    const events = new EventRecorder(client, { clock, budget, log: createLogger('silent'), ...call });
    const objectIn = (namespace) => ({ ...secrets, metadata: { name: 's', namespace, uid: namespace } });
    for (let count = 0; count < 2000; count++) events.emit(objectIn('busy'), 'Warning', 'Failed', String(count));
    events.emit(objectIn('quiet'), 'Normal', 'Created', 'quiet');
    await clock.advance(0);
    expect(written.slice(0, 10)).to.include('quiet');
  });
});
