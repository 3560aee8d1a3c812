import { expect } from 'chai';
import { expectHostShown, HOST_LABELS, machinesIn } from '../../support/inspect.js';
import { deployment, machine } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';

const [TOPOLOGY_LABEL, NODE_LABEL] = HOST_LABELS;

story("a server's hostId", (step) => {
  let worker;

  step('shows on the OpenStackMachine, the Machine and the Node', async (t) => {
    await t.kubelet();
    await t.cluster();
    await t.apply(machine('cp', {}, { controlPlane: true }), deployment('workers', 1));
    const names = await machinesIn(t, 'Running', 2);
    for (const name of names) await t.eventually(() => expectHostShown(t, name));
    worker = names.find((name) => name !== 'cp');
  });

  step('is a column of kubectl get', async (t) => {
    const { hostId } = await t.server('cp');
    expect(await t.kubectl(['get', 'openstackmachine', 'cp'])).to.include(hostId);
  });

  step('follows a migration, with an event and no rollout', async (t) => {
    const { id, hostId } = await t.server(worker);
    t.cloud.migrate(id);
    await t.eventually(async () => expect(await expectHostShown(t, worker)).not.to.equal(hostId));
    await t.eventually(async () =>
      expect((await t.events(worker)).map(({ reason }) => reason)).to.include('HostChanged'),
    );
    expect(await machinesIn(t, 'Running', 2)).to.include(worker);
  });

  step('is withdrawn while the server has no host', async (t) => {
    t.cloud.setServerState((await t.server(worker)).id, 'SHELVED_OFFLOADED');
    await t.eventually(async () => {
      const infrastructure = await t.get('OpenStackMachine', worker);
      expect(infrastructure.status).not.to.have.property('hostID');
      for (const { kind, metadata } of [infrastructure, await t.get('Machine', worker), await t.node(worker)]) {
        expect(metadata.labels ?? {}, kind).not.to.have.any.keys(HOST_LABELS);
      }
    });
  });
});

describe("a Node's topology label", () => {
  async function labelledWorker(t) {
    await t.kubelet();
    await t.cluster();
    await t.machine('cp', {}, { controlPlane: true, zone: 'az2' });
    await t.machine('m', {}, { zone: 'az1' });
    return t.eventually(() => expectHostShown(t, 'm'));
  }

  // In a cloud of its own, the new server lands on the old one's host.
  scenario('is set at once for a Machine that is made again under its name', { cloud: {} }, async (t) => {
    const hostId = await labelledWorker(t);
    await t.delete('Machine', 'm');
    await t.eventually(async () => expect(await t.node('m')).to.equal(undefined));
    await t.machine('m', {}, { zone: 'az1' });
    expect(await t.eventually(() => expectHostShown(t, 'm'))).to.equal(hostId);
  });

  scenario('is set at once on a Node that is deleted and registers again', async (t) => {
    const hostId = await labelledWorker(t);
    const { metadata, spec, status } = await t.node('m');
    await t.delete('Node', metadata.name);
    await t.condition('Machine', 'm', 'NodeReady', 'False', 'has been deleted');
    await t.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: metadata.name }, spec, status });
    expect(await t.eventually(() => expectHostShown(t, 'm'))).to.equal(hostId);
  });
});

describe('hostId', () => {
  scenario('is kept off the topology label of Nodes until labelNodesWithHostID allows it', async (t) => {
    await t.kubelet();
    await t.cluster({ labelNodesWithHostID: false });
    await t.machine('cp', {}, { controlPlane: true });
    await machinesIn(t, 'Running', 1);
    // A migration that has reached the Node shows that the controller has seen the machine since it had one.
    const { id, hostId } = await t.server('cp');
    t.cloud.migrate(id);
    await t.eventually(async () =>
      expect((await t.node('cp')).metadata.labels[NODE_LABEL])
        .to.be.a('string')
        .and.not.equal(hostId),
    );
    expect((await t.node('cp')).metadata.labels).not.to.have.property(TOPOLOGY_LABEL);

    await t.patch('OpenStackCluster', 'demo', { spec: { labelNodesWithHostID: true } });
    await t.eventually(() => expectHostShown(t, 'cp'));
  });

  scenario('is on the Machine by the time that it has a providerID', async (t) => {
    await t.cluster();
    await t.apply(machine('m'));
    const { metadata } = await t.eventually(async () => {
      const object = await t.get('Machine', 'm');
      expect(object.spec).to.have.property('providerID');
      return object;
    });
    expect(metadata.labels).to.include({ [NODE_LABEL]: (await t.server('m')).hostId });
  });
});
