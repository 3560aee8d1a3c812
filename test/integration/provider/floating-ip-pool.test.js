import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { GROUP, identityRef, infrastructure, machine } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { addFloatingIP, addNetwork, REFERENCES } from '../../support/seed.js';

const POOL = 'OpenStackFloatingIPPool';
const fromPool = { floatingIPPoolRef: { apiGroup: GROUP, kind: POOL, name: 'pool' } };
const pool = (spec) => infrastructure(POOL, 'pool', { identityRef, ...spec });

// So that every floating IP in the project is the pool's.
const INTERNAL_API = { apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } };

/** Waits until a machine's port has a floating IP and the machine shows it, and gives it. */
const addressOn = (t, name) =>
  t.eventually(async () => {
    const port = await t.one('ports', { name: `${name}-0` });
    const { floating_ip_address: address } = await t.one('floatingIPs', { port_id: port.id });
    expect((await t.get('OpenStackMachine', name)).status.addresses).to.deep.include({ type: 'ExternalIP', address });
    return address;
  });

const expectHeld = (t, addresses) =>
  t.eventually(async () => {
    expect((await t.owned('floatingIPs')).map((each) => each.floating_ip_address)).to.have.members(addresses);
  });

story('a floating IP pool that deletes', (step) => {
  let own, allocated;

  step("hands out the user's addresses first, then new ones, through IPAM", async (t) => {
    own = await addFloatingIP(t.api);
    await t.apply(pool({ reclaimPolicy: 'Delete', preAllocatedFloatingIPs: [own], maxIPs: 1 }));
    await t.cluster(INTERNAL_API);
    await t.machine('a', fromPool);
    expect(await addressOn(t, 'a')).to.equal(own);
    await t.machine('b', fromPool);
    allocated = await addressOn(t, 'b');
    expect((await t.get('IPAddress', 'b-floating-ip-address')).spec.address).to.equal(allocated);
    await t.eventually(async () =>
      expect((await t.get(POOL, 'pool')).status.claimedIPs).to.have.members([own, allocated]),
    );
  });

  step('stops at maxIPs, and goes on when an address is free', async (t) => {
    await t.apply(machine('c', fromPool));
    await t.condition(POOL, 'pool', 'Ready', 'False', 'maxIPs');
    await expectHeld(t, [own, allocated]);
    await t.delete('Machine', 'a');
    expect(await addressOn(t, 'c')).to.equal(own);
  });

  step("releases its own addresses with their machines, and never the user's", async (t) => {
    await t.delete('Cluster', 'demo');
    await expectHeld(t, [own]);
    await t.delete(POOL, 'pool');
    await expectHeld(t, [own]);
  });
});

describe('a floating IP pool', () => {
  scenario('that retains gives a freed address to the next machine', async (t) => {
    await t.apply(pool({ reclaimPolicy: 'Retain' }));
    await t.cluster(INTERNAL_API);
    await t.machine('a', fromPool);
    const address = await addressOn(t, 'a');
    await t.delete('Machine', 'a');
    await t.eventually(async () => expect((await t.get(POOL, 'pool')).status.availableIPs).to.eql([address]));
    await t.machine('b', fromPool);
    expect(await addressOn(t, 'b')).to.equal(address);
  });

  scenario('never releases an address that it allocated once the spec has named it', async (t) => {
    const list = async (preAllocatedFloatingIPs) => {
      const { metadata } = await t.patch(POOL, 'pool', { spec: { preAllocatedFloatingIPs } });
      await t.eventually(async () =>
        expect((await t.get(POOL, 'pool')).status.observedGeneration).to.equal(metadata.generation),
      );
    };
    await t.apply(pool({ reclaimPolicy: 'Delete' }));
    await t.cluster(INTERNAL_API);
    await t.machine('a', fromPool);
    const address = await addressOn(t, 'a');
    await list([address]);
    await list(null);
    await t.delete('Machine', 'a');
    await t.delete(POOL, 'pool');
    await expectHeld(t, [address]);
  });

  scenario('can be deleted although a late create left an IPAddress whose claim is gone', async (t) => {
    await t.apply(pool({ reclaimPolicy: 'Delete' }));
    await t.condition(POOL, 'pool', 'Ready');
    await t.apply({
      apiVersion: 'ipam.cluster.x-k8s.io/v1beta2',
      kind: 'IPAddress',
      metadata: { name: 'late', finalizers: [`openstackfloatingippool.${GROUP}/delete-floating-ip`] },
      spec: { address: '127.100.0.99', prefix: 32, claimRef: { name: 'late' }, poolRef: fromPool.floatingIPPoolRef },
    });
    await t.delete(POOL, 'pool');
    expect(await t.get('IPAddress', 'late')).to.equal(undefined);
  });

  scenario(
    'that deletes lets go of an address which lands after its claim has gone',
    { cloud: {}, manager: { args: ['--settle-time=1h'] } },
    async (t) => {
      let land;
      const failThenLand = (request, context) => {
        land = context.forward;
        return refuse(504)(request, context);
      };
      await t.apply(pool({ reclaimPolicy: 'Delete' }));
      await t.cluster(INTERNAL_API);
      t.cloud.traffic.intercept({ method: 'POST', path: '/floatingips' }, failThenLand, { times: 1 });
      await t.machine('a', fromPool);
      await t.delete('Machine', 'a');
      await t.eventually(async () => expect(await t.list('IPAddressClaim')).to.eql([]));
      await expectHeld(t, []);

      expect(await land()).to.include({ status: 201 });
      // In place of the pass at the end of the settle time.
      await t.patch(POOL, 'pool', { metadata: { labels: { look: 'again' } } });
      await expectHeld(t, []);
    },
  );

  for (const [way, refer] of Object.entries(REFERENCES)) {
    scenario(`allocates from a network given by ${way}`, { cloud: {} }, async (t) => {
      const external = await addNetwork(t.admin, 'public-2', '127.101.0.0/24', { 'router:external': true });
      await t.apply(pool({ reclaimPolicy: 'Delete', floatingIPNetwork: refer(external) }));
      await t.cluster({ ...INTERNAL_API, externalNetwork: refer(external) });
      await t.machine('a', fromPool);
      expect(await addressOn(t, 'a')).to.match(/^127\.101\.0\./);
    });
  }
});
