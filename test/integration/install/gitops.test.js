import { expect } from 'chai';
import { convert } from '#api/conversion/convert.js';
import { V1BETA1, V1BETA2 } from '#api/resources.js';
import { cluster, credentials, deployment, identityRef, machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const OWNERSHIP = 'infrastructure.cluster.x-k8s.io/ownership';
const OURS = [
  ['OpenStackCluster', 'demo'],
  ['OpenStackMachine', 'one'],
];

/** What a Git repository would hold, with everything ahead of what it depends on. */
function repository(t, apiVersion, { tags } = {}) {
  const spec = { identityRef: { ...identityRef, name: 'from-git' }, apiServer: { managedLoadBalancer: {} }, tags };
  const objects = [
    credentials(t.api.account, { name: 'from-git' }),
    cluster(spec),
    deployment('workers', 1),
    machine('one', { ports: [{ enablePortSecurity: true }], tags }),
  ];
  return objects
    .flat()
    .reverse()
    .map((object) => (object.apiVersion === V1BETA2 ? convert(object, apiVersion) : object))
    .map((object) => ({ ...object, metadata: { ...object.metadata, labels: { source: 'git' } } }));
}

const kubectl = (t, command, objects) =>
  t.kubectl([...command.split(' '), '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
const ours = (t) => Promise.all(OURS.map(([kind, name]) => t.get(kind, name)));

const settled = (t) =>
  t.eventually(async () => {
    const objects = await ours(t);
    for (const { metadata, status } of objects) {
      expect(metadata.annotations).to.have.property(OWNERSHIP);
      expect(status?.observedGeneration).to.equal(metadata.generation);
      expect(status.conditions.find(({ type }) => type === 'Ready')).to.include({
        status: 'True',
        observedGeneration: metadata.generation,
      });
    }
    expect(objects[0].spec.controlPlaneEndpoint?.host).to.be.a('string');
    expect(objects[1].spec.providerID).to.be.a('string');
    return objects;
  });

for (const apiVersion of [V1BETA2, V1BETA1]) {
  story(`GitOps with ${apiVersion}`, (step) => {
    let empty;

    step('objects applied backwards, in one pass, become ready', async (t) => {
      empty = await t.snapshot();
      await kubectl(t, 'apply --server-side', repository(t, apiVersion, { tags: ['first'] }));
      await settled(t);
      await t.eventually(async () => expect(await t.owned('servers', { status: 'ACTIVE' })).to.have.length(2));
    });

    step('the diff is empty, and applying again conflicts with nobody and changes nothing', async (t) => {
      const objects = repository(t, apiVersion, { tags: ['first'] });
      const before = await ours(t);
      // A status write between kubectl's two reads would show as a difference.
      await t.eventually(async () => expect(await kubectl(t, 'diff --server-side', objects)).to.equal(''));
      await kubectl(t, 'apply --server-side', objects);
      (await ours(t)).forEach(({ metadata, spec }, index) => {
        expect(spec).to.deep.equal(before[index].spec);
        expect(metadata.generation).to.equal(before[index].metadata.generation);
      });
    });

    step('a field removed from Git is removed from the object and the cloud', async (t) => {
      await kubectl(t, 'apply --server-side', repository(t, apiVersion));
      for (const { spec } of await settled(t)) expect(spec).not.to.have.property('tags');
      await t.eventually(async () => expect((await t.server('one')).tags).not.to.include('first'));
    });

    step('rewriting the manifests in the other version is no change', async (t) => {
      const objects = repository(t, apiVersion === V1BETA1 ? V1BETA2 : V1BETA1);
      await t.eventually(async () => expect(await kubectl(t, 'diff --server-side', objects)).to.equal(''));
    });

    step('kubectl replace, which strips all that we added, orphans and duplicates nothing', async (t) => {
      const [before, resources] = [await ours(t), await t.snapshot()];
      const replaced = repository(t, apiVersion).filter(({ kind }) => OURS.some(([ourKind]) => kind === ourKind));
      await t.eventually(() => kubectl(t, 'replace', replaced));
      (await settled(t)).forEach(({ metadata, spec }, index) => {
        expect(spec).to.deep.equal(before[index].spec);
        expect(metadata.annotations[OWNERSHIP]).to.equal(before[index].metadata.annotations[OWNERSHIP]);
        expect(metadata.finalizers).to.deep.equal(before[index].metadata.finalizers);
      });
      expect(await t.snapshot()).to.deep.equal(resources);
    });

    step(
      'a prune of everything at once, just after our annotations were stripped, leaves the project as it was',
      async (t) => {
        const objects = repository(t, apiVersion);
        for (const [kind, name] of OURS) await t.patch(kind, name, { metadata: { annotations: null } });
        await kubectl(t, 'delete --wait=false --ignore-not-found', objects);
        for (const { kind, metadata } of objects) await t.gone(kind, metadata.name);
        expect(await t.snapshot()).to.deep.equal(empty);
      },
    );
  });
}
