import { expect } from 'chai';
import { capoTsIn } from '../command.js';
import { documented, documentedCluster } from '../docs.js';
import { listenersOf } from '../inspect.js';
import { machine, named } from '../manifests.js';
import { addNetwork, addRouter, addSubnet } from '../seed.js';

const CLUSTER = 'OpenStackCluster';

export function zoneSubnets(step) {
  const subnets = {};
  const subnetsOf = async (t, name) =>
    (await t.one('ports', { name: `${name}-0` })).fixed_ips.map((ip) => ip.subnet_id);
  const listed = documented('zone-subnets')[CLUSTER].spec.failureDomainSubnets;
  const withThird = (t, name) =>
    t.patch(CLUSTER, 'demo', {
      spec: { failureDomainSubnets: [...listed, { failureDomain: 'az3', subnet: named(name) }] },
    });
  const controlPlaneZones = async (t) =>
    (await t.get(CLUSTER, 'demo')).status.failureDomains.flatMap(({ name, controlPlane }) =>
      controlPlane ? name : [],
    );

  step('go to its machines and their load balancer members', async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.8.0.0/24');
    for (const number of [1, 2, 3])
      subnets[`az${number}`] = await addSubnet(t.api, network, `10.8.${number}.0/24`, { name: `nodes-az${number}` });
    await addRouter(t.api, 'nodes', subnets.az1, subnets.az2);
    await t.apply(documentedCluster('zone-subnets'));
    await t.provisioned(CLUSTER, 'demo');
    expect(await controlPlaneZones(t)).to.eql(['az1', 'az2']);

    for (const zone of ['az1', 'az2']) {
      await t.machine(zone, {}, { zone, controlPlane: true });
      expect(await subnetsOf(t, zone)).to.eql([subnets[zone].id]);
    }
    expect((await t.one('loadBalancers')).vip_subnet_id).to.equal(subnets.az1.id);
    const member = (await listenersOf(t))[6443].members.find(({ name }) => name.endsWith('az2'));
    expect(member.subnet_id).to.equal(subnets.az2.id);
    expect(member.address).to.match(/^10\.8\.2\./);
    expect((await capoTsIn(t, ['describe', 'demo', '-o', 'json'])).stdout).to.include('nodes-az2 (az2)');
  });

  step('are missed by a machine in another zone, which gets no port', async (t) => {
    await t.apply(machine('az3', {}, { zone: 'az3' }));
    await t.condition('OpenStackMachine', 'az3', 'Ready', 'False', 'zone az3 has no subnet');
    expect(await t.owned('ports', { name: 'az3-0' })).to.eql([]);
  });

  step('can gain a zone, and a mistake in it leaves the cluster Ready', async (t) => {
    await withThird(t, 'nodes-az33');
    await t.condition(CLUSTER, 'demo', 'NetworkReady', 'False', 'did you mean "nodes-az3"');
    await t.condition(CLUSTER, 'demo', 'Ready');
    await withThird(t, 'nodes-az3');
    await t.provisioned('OpenStackMachine', 'az3');
    expect(await subnetsOf(t, 'az3')).to.eql([subnets.az3.id]);
    await t.condition(CLUSTER, 'demo', 'NetworkReady');
    expect(await controlPlaneZones(t)).to.eql(['az1', 'az2', 'az3']);
  });

  step('cannot be changed once they are in use, and outlast a new name', async (t) => {
    expect(await t.refusal(withThird(t, 'nodes'))).to.include('the subnet of zone az3 is in use');
    await t.api.put('network', `/subnets/${subnets.az3.id}`, { subnet: { name: 'renamed' } });
    await t.patch(CLUSTER, 'demo', { spec: { primarySubnet: named('nodes') } });
    await Promise.all([t.machine('again', {}, { zone: 'az3' }), t.machine('anywhere')]);
    expect(await subnetsOf(t, 'again')).to.eql([subnets.az3.id]);
    expect(await subnetsOf(t, 'anywhere')).to.eql([(await t.one('subnets', { name: 'nodes' })).id]);
  });
}
