import { expect } from 'chai';
import { hasAdministrator } from '../support/clouds.js';
import { addressOf, networkName } from '../support/inspect.js';
import { machine } from '../support/manifests.js';
import { story } from '../support/scenario.js';

const MACHINE = 'OpenStackMachine';
const CONTROL_PLANE = { controlPlane: true };
const FROM_VOLUME = { rootVolume: { sizeGiB: 1 } };

const setPaused = (t, name, value) =>
  t.patch(MACHINE, name, { metadata: { annotations: { 'cluster.x-k8s.io/paused': value } } });

const limitGroups = (t, server_group_members) =>
  t.admin.put('compute', `/os-quota-sets/${t.api.projectId}`, { quota_set: { server_group_members } });

story('a cluster whose resources others have a hand in', { long: true }, (step) => {
  let before;

  step('comes up', async (t) => {
    before = await t.snapshot();
    await t.cluster({
      managedSecurityGroups: undefined,
      managedServerGroups: { controlPlane: { policy: 'soft-anti-affinity' } },
    });
    await t.machine('first', { trunk: true }, CONTROL_PLANE);
  });

  step("keeps a copy of a machine's volume when the machine is deleted after its status was lost", async (t) => {
    await t.machine('restored', FROM_VOLUME);
    // Restoring a backup gives a new volume the original's name, description and metadata, and so its mark.
    const { name, description, size, metadata } = await t.one('volumes', { name: 'restored-root' });
    const { id } = await t.api.create('volume', '/volumes', 'volume', { name, description, size, metadata });
    await t.eventually(() => t.one('volumes', { id, status: 'available' }));

    await setPaused(t, 'restored', '');
    await t.condition(MACHINE, 'restored', 'Paused');
    await t.patch(MACHINE, 'restored', { status: null }, { subresource: 'status' });
    await t.remove('Machine', 'restored');
    await t.eventually(async () =>
      expect((await t.get(MACHINE, 'restored')).metadata).to.have.property('deletionTimestamp'),
    );
    await setPaused(t, 'restored', null);
    await t.gone('Machine', 'restored');

    await t.eventually(async () =>
      expect(await t.one('volumes', { name })).to.deep.include({ id, status: 'available', metadata }),
    );
    await t.api.remove('volume', `/volumes/${id}`);
  });

  if (hasAdministrator) {
    step(
      'deletes a machine whose volume Nova reserved for a full server group, and boots one once there is room',
      async (t) => {
        await limitGroups(t, 1);
        await t.apply(machine('waits', FROM_VOLUME, CONTROL_PLANE), machine('leaves', FROM_VOLUME, CONTROL_PLANE));
        for (const name of ['waits', 'leaves']) {
          await t.eventually(async () => {
            const { conditions = [] } = (await t.get(MACHINE, name)).status ?? {};
            expect(conditions.map(({ reason }) => reason)).to.include('ServerGroupFull');
          });
        }
        await t.eventually(() => t.one('volumes', { name: 'leaves-root', status: 'reserved' }));
        await t.delete('Machine', 'leaves');
        expect(await t.owned('volumes', { name: 'leaves-root' })).to.eql([]);

        await limitGroups(t, 10);
        const { status } = await t.provisioned(MACHINE, 'waits');
        const { attachments } = await t.one('volumes', { name: 'waits-root' });
        expect(attachments.map(({ server_id }) => server_id)).to.eql([status.instanceID]);
      },
    );
  }

  step('leaves nothing, though a CNI has added a subport and the cloud controller a route', async (t) => {
    const parent = await t.one('ports', { name: 'first-0' });
    const trunk = await t.one('trunks', { port_id: parent.id });
    const { id: port_id } = await t.api.create('network', '/ports', 'port', { network_id: parent.network_id });
    const sub_ports = [{ port_id, segmentation_type: 'vlan', segmentation_id: 101 }];
    await t.api.put('network', `/trunks/${trunk.id}/add_subports`, { sub_ports });
    const router = await t.one('routers', { name: networkName(t) });
    const routes = [{ destination: '192.168.1.0/24', nexthop: addressOf(parent) }];
    await t.api.put('network', `/routers/${router.id}`, { router: { routes } });

    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });
});
