import { expect } from 'chai';
import { machineSpec, named } from '../support/manifests.js';
import { createsAndDeletes, life, restore, up } from './life.js';
import { FIRST_RELEASE } from './release.js';
import { buildWithCapo, CAPO_FEATURES, renameUnmarked } from './takeover.js';

const features = { endpoint: 'floating IP', bastion: true };
const EMPTY_VALUES = { trunk: false, configDrive: false, sshKeyName: '', ports: [], securityGroups: [] };
const NO_VALUES = Object.fromEntries(Object.keys(EMPTY_VALUES).map((key) => [key, null]));

const edit = ({ rig }, bastion) => rig.patch('OpenStackCluster', 'demo', { spec: { bastion } });
const addressOf = (run) => run.one('floatingIPs', { port_id: run.one('ports', { name: 'demo-bastion-0' }).id });

describe('A bastion', () => {
  life("that was CAPO's is kept after a move", { features: CAPO_FEATURES }, async (run) => {
    await run.rig.whileStopped(() => buildWithCapo(run));
    await run.converge();
    expect(await createsAndDeletes(run, () => restore(run))).to.eql([]);
    await run.converge();
  });

  life("keeps its address while its cluster's takeover is blocked", { features: CAPO_FEATURES }, async (run) => {
    const { unblock, id } = await run.rig.whileStopped(async () => {
      await buildWithCapo(run);
      return { unblock: renameUnmarked(run, ['networks']), id: addressOf(run).id };
    });
    await run.condition('OpenStackCluster', 'demo', 'TakenOver', 'False', 'TakeoverBlocked');
    await run.wait(60_000);
    unblock();
    await run.converge();
    expect(addressOf(run).id).to.equal(id);
  });

  life('is kept when empty values come and go, and takes a first address pair in place', { features }, async (run) => {
    await up(run);
    const changes = await createsAndDeletes(run, async () => {
      await edit(run, { availabilityZone: '', spec: EMPTY_VALUES });
      await run.wait(10_000);
      await edit(run, { spec: { ...NO_VALUES, ports: [{ allowedAddressPairs: [{ ipAddress: '10.9.0.1' }] }] } });
    });
    expect(changes).to.eql([]);
    expect(run.one('ports', { name: 'demo-bastion-0' }).allowed_address_pairs[0].ip_address).to.equal('10.9.0.1');
  });

  life(
    'that the first release made with empty values is kept without them',
    { release: FIRST_RELEASE },
    async (run) => {
      await up(run, undefined, { bastion: { availabilityZone: '', spec: machineSpec(EMPTY_VALUES) } });
      expect(await createsAndDeletes(run, () => restore(run))).to.eql([]);
      const dropped = () => restore(run, () => edit(run, { availabilityZone: null, spec: NO_VALUES }));
      expect(await createsAndDeletes(run, dropped)).to.eql([]);

      await edit(run, { spec: { flavor: named('m1.medium') } });
      await run.until(() => expect(run.one('servers').flavor.name).to.equal('m1.medium'));
    },
  );

  life('is replaced for a false that means something', { features }, async (run) => {
    await up(run);
    await edit(run, { spec: { ports: [{ enablePortSecurity: false }] } });
    await run.until(() => expect(run.one('ports', { name: 'demo-bastion-0' }).port_security_enabled).to.equal(false));
  });

  for (const state of ['ACTIVE', 'SHUTOFF']) {
    life(`that is ${state} never releases an address that the spec has named`, { features }, async (run) => {
      await up(run);
      const { id, floating_ip_address: floatingIP } = addressOf(run);
      run.rig.cloud.setServerState(run.one('servers').id, state);
      await run.wait(15_000);
      await edit(run, { floatingIP });
      await run.wait(10_000);
      expect(addressOf(run).id).to.equal(id);
      await edit(run, null);
      await run.until(() => expect(run.all('servers')).to.eql([]));
      await run.wait(10_000);
      expect(run.one('floatingIPs', { id }).description).not.to.include('capo-ts:');
      run.strangers.keep(id);
    });
  }

  life('keeps an address that the spec no longer names, and takes another that it names', { features }, async (run) => {
    await up(run);
    const { id, floating_ip_address, floating_network_id } = addressOf(run);
    await edit(run, { floatingIP: floating_ip_address });
    await run.wait(10_000);
    expect(await createsAndDeletes(run, () => edit(run, { floatingIP: null }))).to.eql([]);
    expect(addressOf(run).id).to.equal(id);

    const other = run.rig.cloud.call('network', 'POST', '/floatingips', { floatingip: { floating_network_id } });
    await edit(run, { floatingIP: other.floatingip.floating_ip_address });
    await run.until(() => expect(addressOf(run).id).to.equal(other.floatingip.id));
    for (const kept of [id, other.floatingip.id]) run.strangers.keep(kept);
  });

  life(
    'is replaced on a cloud that soft-deletes, and the old volume holds nothing up',
    { cloud: { softDelete: true } },
    async (run) => {
      await up(run, undefined, { bastion: { spec: machineSpec({ rootVolume: { sizeGiB: 1 } }) } });
      const { id } = run.one('servers');
      await edit(run, { spec: { flavor: named('m1.medium') } });
      await run.until(() => expect(run.one('servers', { status: 'ACTIVE' }).id).not.to.equal(id));
      await restore(run);
      await run.condition('OpenStackCluster', 'demo', 'BastionReady');

      run.rig.cloud.settings.softDelete = false;
      run.rig.cloud.call('compute', 'POST', `/servers/${id}/action`, { forceDelete: null });
    },
  );

  life('is removed after a restore from before it was enabled', { features }, async (run) => {
    await up(run);
    await restore(run, () => edit(run, null));
    run.cluster.features.bastion = false;
    await run.converge();
  });

  life('goes with a cluster that is deleted straight after such a restore', { features }, async (run) => {
    await up(run);
    await restore(run, async () => {
      await edit(run, null);
      await run.cluster.prune();
    });
  });
});
