import { expect } from 'chai';
import { hang } from '#hack/proxy/faults.js';
import { deployment, identityRef, machineTemplate, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const TEMPLATE = 'OpenStackMachineTemplate';
const statusOf = async (t, name) => (await t.get(TEMPLATE, name)).status;
const offers = (t, name, capacity) =>
  t.eventually(async () => expect((await statusOf(t, name))?.capacity ?? {}).to.include(capacity));

/** Gives a template the status that an earlier release would have left. */
async function leftWith(t, template, status) {
  const { name } = template.metadata;
  const pause = (value) => ({ annotations: { 'cluster.x-k8s.io/paused': value } });
  await t.apply({ ...template, metadata: { ...template.metadata, ...pause('') } });
  await t.patch(TEMPLATE, name, { status: { observedGeneration: 1, ...status } }, { subresource: 'status' });
  await t.patch(TEMPLATE, name, { metadata: pause(null) });
}

const ready = (status, reason) => [{ type: 'Ready', status, reason, lastTransitionTime: '2026-01-02T03:04:05Z' }];

describe("a template's capacity", () => {
  scenario('is there while its image is pending, and while Glance does not answer', { cloud: {} }, async (t) => {
    t.cloud.addFlavor({ name: 'big', vcpus: 8 });
    await t.cluster();
    t.cloud.traffic.intercept({ service: 'image' }, hang());
    await t.apply(
      deployment('pending', 0, { flavor: named('big'), image: { imageRef: { name: 'later' } } }),
      deployment('unanswered', 0, { flavor: named('big') }),
    );
    for (const name of ['pending', 'unanswered']) await offers(t, name, { cpu: '8' });
    await t.condition(TEMPLATE, 'pending', 'Ready', 'False', 'ORC Image later');
  });

  scenario('has the root disk as ephemeral-storage, unless there is an ephemeral disk', { cloud: {} }, async (t) => {
    t.cloud.addFlavor({ name: 'plain', disk: 40 });
    t.cloud.addFlavor({ name: 'scratch', disk: 40, ephemeral: 100 });
    await t.cluster();
    await t.apply(
      deployment('disk', 0, { flavor: named('plain') }),
      deployment('volume', 0, { flavor: named('plain'), rootVolume: { sizeGiB: 70 } }),
      deployment('scratch', 0, { flavor: named('scratch') }),
    );
    const earlier = machineTemplate('earlier');
    earlier.metadata.labels = { 'cluster.x-k8s.io/cluster-name': 'demo' };
    await leftWith(t, earlier, { capacity: { cpu: '1', storage: '20Gi' }, conditions: ready('True', 'Ready') });
    for (const [name, size] of Object.entries({ disk: '40Gi', volume: '70Gi', scratch: '100Gi', earlier: '20Gi' }))
      await offers(t, name, { 'ephemeral-storage': size });
  });

  scenario("is not looked up for a ClusterClass's own template, which does not look unready", async (t) => {
    const template = machineTemplate('class', { identityRef, flavor: named('placeholder') });
    await leftWith(t, template, { conditions: ready('False', 'ReferenceNotFound') });
    await t.eventually(async () => expect(await statusOf(t, 'class')).to.not.have.property('conditions'));
    expect(t.requests({ service: 'compute' })).to.eql([]);
  });
});
