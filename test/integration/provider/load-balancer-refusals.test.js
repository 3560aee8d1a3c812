import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { listenersOf } from '../../support/inspect.js';
import { cluster, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addSubnet } from '../../support/seed.js';
import { CLUSTER, CONTROL_PLANE, heldUp, INTERNAL_API, warned, warnings } from '../scenarios/steps.js';

const balanced = (managedLoadBalancer, apiServer) => ({ apiServer: { managedLoadBalancer, ...apiServer } });
const offering = (...loadBalancerProviders) => ({ cloud: { loadBalancerProviders } });
const posts = (t, path) => t.requests({ method: 'POST', path: `/lbaas/${path}` });
const OFFICE = '192.0.2.0/24';

describe('a load balancer that Octavia refuses in part', () => {
  scenario('comes up on OVN without its allowed CIDRs, says so, and leaves no port', offering('ovn'), async (t) => {
    const { status } = await t.cluster(balanced({ allowedCIDRs: [OFFICE] }, INTERNAL_API.apiServer));
    await heldUp(t, CLUSTER, 'demo', 'NotSupported', ['ovn', 'allowedCIDRs'], 'LoadBalancerSynced');
    expect(status.apiServerManagedLoadBalancer).not.to.have.property('allowedCIDRs');
    await t.machine('m', {}, CONTROL_PLANE);
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });

  scenario('suits its pools to a default provider that is OVN', offering('ovn', 'amphora'), async (t) => {
    await t.cluster(balanced({}));
    expect((await listenersOf(t))[6443].pool.lb_algorithm).to.equal('SOURCE_IP_PORT');
    expect(posts(t, 'loadbalancers')).to.have.length(1);
  });

  scenario('holds one port while the quota of pools is used up', async (t) => {
    t.cloud.setQuota(t.namespace, { pool: 0 });
    await t.apply(cluster(balanced({})));
    await heldUp(t, CLUSTER, 'demo', 'QuotaExceeded', ['pool']);
    await t.one('loadBalancers');
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });

  scenario('names a port that an earlier refusal left on its address', offering('ovn'), async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.6.0.0/24');
    const port = await t.api.create('network', '/ports', 'port', {
      name: `ovn-lb-vip-${crypto.randomUUID()}`,
      network_id: network.id,
      fixed_ips: [{ ip_address: '10.6.0.10' }],
    });
    await t.apply(
      cluster({ managedSubnets: undefined, network: named('nodes'), ...balanced({}, INTERNAL_API.apiServer) }),
    );
    await heldUp(t, CLUSTER, 'demo', 'ResourceInUse', [`openstack port delete ${port.id}`]);
    await t.api.remove('network', `/ports/${port.id}`);
    await t.provisioned(CLUSTER, 'demo');
  });
});

describe("a load balancer's allowed CIDRs", () => {
  scenario('are on each listener from its first moment', async (t) => {
    await t.cluster(balanced({ allowedCIDRs: [OFFICE], additionalPorts: [9345] }));
    await t.patch(CLUSTER, 'demo', { spec: balanced({ additionalPorts: [9345, 8132] }) });
    await t.eventually(async () => expect(await listenersOf(t)).to.have.keys(6443, 9345, 8132));
    const lists = posts(t, 'listeners').map(({ body }) => body.listener.allowed_cidrs ?? []);
    expect(lists.map((list) => list.includes(OFFICE))).to.eql([true, true, true]);
  });

  scenario("admit nobody when none is of the address's family", async (t) => {
    await addNetwork(t.api, 'front', 'fd00:1::/64');
    await t.cluster(balanced({ allowedCIDRs: [OFFICE], network: named('front') }, { enableFloatingIP: false }));
    const { vip_address } = await t.one('loadBalancers');
    expect((await listenersOf(t))[6443].allowed_cidrs).to.eql([`${vip_address}/128`]);
  });

  scenario('leave out an entry that is no address, with a warning', async (t) => {
    await t.cluster(balanced({ allowedCIDRs: [OFFICE, 'office', '198.51.100'] }));
    await warned(t, '"office", "198.51.100"');
    expect((await listenersOf(t))[6443].allowed_cidrs)
      .to.include(OFFICE)
      .and.have.length(3);
  });
});

describe("a load balancer's", () => {
  scenario('unknown provider and flavor give way to the defaults, with a warning', offering('ovn'), async (t) => {
    await t.cluster(balanced({ provider: 'amphora', flavor: 'smal' }));
    expect(await t.one('loadBalancers')).to.include({ provider: 'ovn', flavor_id: null });
    await warned(t, 'OctaviaProviderNotFound: the default provider is used, since load balancer provider "amphora"');
    await warned(t, 'did you mean "small"?');
  });

  scenario('provider is found under its other name', offering('ovn', 'amphora'), async (t) => {
    await t.cluster(balanced({ provider: 'octavia' }));
    expect((await t.one('loadBalancers')).provider).to.equal('amphora');
  });

  scenario('provider and zone are used as given where they may not be listed', async (t) => {
    t.cloud.traffic.intercept({ project: t.namespace, path: /^\/lbaas\/(providers|availabilityzones)/ }, refuse(403));
    await t.cluster(balanced({ provider: 'octavia', availabilityZone: 'az2' }));
    expect(await t.one('loadBalancers')).to.include({ provider: 'octavia', availability_zone: 'az2' });
    expect(await warnings(t)).to.eql([]);
  });

  scenario('misspelt zone is answered with the near miss', async (t) => {
    await t.apply(cluster(balanced({ availabilityZone: 'az22' })));
    await heldUp(t, CLUSTER, 'demo', 'ReferenceNotFound', ['did you mean "az2"?']);
  });

  scenario('fixed address may be in any subnet of the network', async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.1.0.0/24');
    const second = await addSubnet(t.api, network, '10.6.0.0/24');
    const theirs = { managedSubnets: undefined, network: named('nodes'), primarySubnet: named('nodes') };
    await t.cluster({ ...theirs, ...balanced({}, INTERNAL_API.apiServer) });
    expect(await t.one('loadBalancers')).to.include({ vip_subnet_id: second.id, vip_address: '10.6.0.10' });
  });

  scenario("member names its subnet when that is not the address's", offering('ovn'), async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.1.0.0/24');
    const front = await addSubnet(t.api, network, '10.3.0.0/24', { name: 'front' });
    const { status } = await t.cluster({
      managedSubnets: undefined,
      subnets: [named('nodes')],
      ...balanced({ network: named('nodes'), subnets: [named('front')] }, { enableFloatingIP: false }),
    });
    await t.machine('m', {}, CONTROL_PLANE);
    expect((await listenersOf(t))[6443].members[0].subnet_id).to.equal(network.subnet.id);
    expect(status.apiServerManagedLoadBalancer.loadBalancerNetwork.subnets).to.eql([
      { id: front.id, name: 'front', cidr: '10.3.0.0/24' },
    ]);
  });
});
