import { expect } from 'chai';
import { delay } from '#hack/proxy/faults.js';
import { tagsOf } from '../../support/inspect.js';
import { machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const [FIRST, ...OTHERS] = Array.from({ length: 6 }, (_, index) => `worker-${index}`);

const portOf = (t, name) => t.one('ports', { name: `${name}-0` });
const portTagged = (t, name, tags) => t.eventually(async () => expect(tagsOf(await portOf(t, name))).to.eql(tags));

story('while several servers are being built', { cloud: { buildMs: 3_600_000 } }, (step) => {
  const finishBuild = async (t, name) => t.cloud.setServerState((await t.server(name)).id, 'ACTIVE');

  step('each port is tagged as soon as it exists', async (t) => {
    await t.cluster({}, { labels: { team: 'web' } });
    await t.apply([FIRST, ...OTHERS].map((name) => machine(name, { ports: [{}] })));
    for (const name of [FIRST, ...OTHERS]) await portTagged(t, name, ['team=web']);
  });

  step("a finished server's tags follow edits, and so do every port's", async (t) => {
    for (const name of [FIRST, OTHERS[0]]) {
      await t.eventually(() => finishBuild(t, name));
      await t.provisioned('OpenStackMachine', name);
    }
    await t.patch('Cluster', 'demo', { metadata: { labels: { team: 'db' } } });
    await t.eventually(async () => expect(tagsOf(await t.server(FIRST))).to.eql(['team=db']));
    for (const name of [FIRST, ...OTHERS]) await portTagged(t, name, ['team=db']);
  });

  // This pass writes nothing to Kubernetes, so no conflict tells it of the edit.
  step('an edit that is made during a pass is not lost', async (t) => {
    let release;
    const promise = new Promise((resolve) => (release = resolve));
    const hold = t.cloud.traffic.intercept({ path: `/ports/${(await portOf(t, FIRST)).id}/tags` }, delay(promise), {
      times: 1,
    });
    await t.patch('Cluster', 'demo', { metadata: { labels: { team: 'api' } } });
    await t.eventually(() => expect(hold.caught).to.have.length(1));

    const retag = (name) => t.patch('OpenStackMachine', name, { spec: { ports: [{ tags: ['late'] }] } });
    await retag(FIRST);
    // Once a later edit has been followed, the manager has seen this one.
    await retag(OTHERS[0]);
    await portTagged(t, OTHERS[0], ['late', 'team=api']);
    release();
    await portTagged(t, FIRST, ['late', 'team=api']);
  });
});
