import { expect } from 'chai';
import { delay } from '#hack/proxy/faults.js';
import { tagsOf } from '../../support/inspect.js';
import { machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const [FIRST, ...OTHERS] = Array.from({ length: 6 }, (_, index) => `worker-${index}`);
const PORT_TAGS = { route: '/ports/{id}/tags' };

const portOf = (t, name) => t.one('ports', { name: `${name}-0` });
const portTagged = (t, name, tags) => t.eventually(async () => expect(tagsOf(await portOf(t, name))).to.eql(tags));

story('while several servers are being built', { cloud: { buildMs: 3_600_000 } }, (step) => {
  const finishBuild = async (t, name) => t.cloud.setServerState((await t.server(name)).id, 'ACTIVE');
  let hold, release;

  step("a finished server's tags follow edits, and its port's wait", async (t) => {
    await t.cluster({}, { labels: { team: 'web' } });
    await t.apply([FIRST, ...OTHERS].map((name) => machine(name, { ports: [{}] })));
    for (const name of [FIRST, ...OTHERS]) await t.eventually(() => t.server(name));
    await finishBuild(t, FIRST);
    await t.provisioned('OpenStackMachine', FIRST);

    // The second edit shows that the pass which made the first has ended.
    for (const team of ['api', 'db']) {
      await t.patch('Cluster', 'demo', { metadata: { labels: { team } } });
      await t.eventually(async () => expect(tagsOf(await t.server(FIRST))).to.eql([`team=${team}`]));
    }
    expect(t.requests(PORT_TAGS).map(({ url }) => url)).to.eql([]);
  });

  step('ports are tagged once the last server is up', async (t) => {
    const held = delay(new Promise((resolve) => (release = resolve)));
    hold = t.cloud.traffic.intercept({ path: `/ports/${(await portOf(t, FIRST)).id}/tags` }, held, { times: 1 });
    for (const name of OTHERS) await finishBuild(t, name);
    for (const name of OTHERS) await portTagged(t, name, ['team=db']);
    await t.eventually(() => expect(hold.caught).to.have.length(1));
  });

  // This pass writes nothing to Kubernetes, so no conflict tells it of the edit.
  step('an edit that is made during that late pass is not lost', async (t) => {
    const retag = (name) => t.patch('OpenStackMachine', name, { spec: { ports: [{ tags: ['late'] }] } });
    await retag(FIRST);
    // Once a later edit has been followed, the manager has seen this one.
    await retag(OTHERS[0]);
    await portTagged(t, OTHERS[0], ['late', 'team=db']);
    release();
    await portTagged(t, FIRST, ['late', 'team=db']);
  });
});
