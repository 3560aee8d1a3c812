import { expect } from 'chai';
import { refuse, reply } from '#hack/proxy/faults.js';
import { cluster, IMAGE, machine, named } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import {
  addFlavor,
  addNetwork,
  addRouter,
  addSecurityGroup,
  addSubnet,
  externalNetwork,
  TOO_LARGE,
} from '../../support/seed.js';
import { CLUSTER, CONTROL_PLANE, heldUp, MACHINE, onNetwork, warned } from '../scenarios/steps.js';

const ABSENT = '0f0f0f0f-0f0f-4f0f-8f0f-0f0f0f0f0f0f';
const shouted = ({ id }) => ({ id: id.toUpperCase().replaceAll('-', '') });
const createOf = (t, name) => t.serverCreates().find((server) => server.name === name);
const onRead = (t, path, fault) => t.cloud.traffic.intercept({ project: t.namespace, method: 'GET', path }, fault);

/** Neutron leaves out of a list whatever policy hides. */
const hide = (t, path) => onRead(t, path, reply({ status: 200, body: { [path.slice(1).replace('-', '_')]: [] } }));

const addServerGroup = (t, name) =>
  t.api.create('compute', '/os-server-groups', 'server_group', { name, policies: ['anti-affinity'] });

describe('a reference that the cloud would accept', () => {
  scenario('is not refused because policy forbids looking', async (t) => {
    const [image] = t.cloud.state.images.where({ name: IMAGE });
    const [flavor] = t.cloud.state.flavors.all();
    const group = await addServerGroup(t, 'spread');
    const lists = /^\/(images|flavors|os-server-groups|os-keypairs|os-availability-zone|types|limits|extensions)/;
    onRead(t, lists, refuse(403));

    const { status } = await t.cluster({ controlPlaneAvailabilityZones: ['az2'] });
    expect(status.failureDomains).to.eql([{ name: 'az2', controlPlane: true }]);
    const spec = {
      image: { id: image.id },
      flavor: { id: flavor.id },
      serverGroup: { id: group.id },
      sshKeyName: 'demo',
      trunk: true,
      rootVolume: { sizeGiB: 20, type: 'fast', availabilityZone: { from: 'Machine' } },
    };
    await t.machine('m', spec, { zone: 'az2' });
    expect(createOf(t, 'm')).to.include({ flavorRef: flavor.id, key_name: 'demo', availability_zone: 'az2' });
    expect(await t.one('volumes')).to.include({ volume_type: 'fast', availability_zone: 'az2' });
  });

  scenario('needs no answer from Glance if it is an id', async (t) => {
    const [{ id }] = t.cloud.state.images.where({ name: IMAGE });
    onRead(t, /^\/images/, refuse(503));
    await t.cluster();
    await t.machine('m', { image: { id } });
    expect(createOf(t, 'm').imageRef).to.equal(id);
  });

  scenario('may be the id of a network, subnet or security group that Neutron hides', async (t) => {
    const network = await addNetwork(t.api, 'hidden', '10.1.0.0/24');
    const group = await addSecurityGroup(t.api, 'hidden');
    await t.cluster();
    for (const path of ['/networks', '/subnets', '/security-groups']) hide(t, path);
    const port = { network: { id: network.id }, fixedIPs: [{ subnet: { id: network.subnet.id } }] };
    await t.machine('m', { ports: [{ ...port, securityGroups: [{ id: group.id }] }] });
    const made = await t.one('ports', { name: 'm-0' });
    expect([made.fixed_ips[0].subnet_id, made.security_groups]).to.eql([network.subnet.id, [group.id]]);
  });

  scenario("may be the id of the external network's hidden subnet", { cloud: { deniedPolicies: [] } }, async (t) => {
    const [id] = (await externalNetwork(t.api)).subnets;
    hide(t, '/subnets');
    await t.cluster({ managedRouter: { externalIPs: [{ subnet: { id } }] } });
    expect((await t.one('routers')).external_gateway_info.external_fixed_ips[0].subnet_id).to.equal(id);
  });

  scenario('may be a flavor, a key pair or a volume type that its list leaves out', async (t) => {
    const [flavor] = t.cloud.state.flavors.all();
    onRead(t, '/flavors/detail', reply({ status: 200, body: { flavors: [] } }));
    onRead(t, '/os-keypairs', reply({ status: 200, body: { keypairs: [] } }));
    onRead(t, '/types', reply({ status: 200, body: { volume_types: [] } }));
    await t.cluster();
    await t.machine('m', { flavor: { id: flavor.id }, sshKeyName: 'demo', rootVolume: { sizeGiB: 20, type: 'fast' } });
    expect((await t.one('volumes')).volume_type).to.equal('fast');
  });

  scenario('may be a server group beyond the first page', { cloud: { pageSize: 2 } }, async (t) => {
    for (const name of ['a', 'b']) await addServerGroup(t, name);
    const { id } = await addServerGroup(t, 'c');
    await t.cluster();
    await Promise.all([t.machine('by-id', { serverGroup: { id } }), t.machine('by-name', { serverGroup: named('c') })]);
    expect(t.cloud.state.servers.count('group', id)).to.equal(2);
  });

  scenario('may spell an id or an address range in another way', async (t) => {
    const network = await addNetwork(t.api, 'nodes', 'fd00:1::/64');
    const [image] = t.cloud.state.images.where({ name: IMAGE });
    const [securityGroup, serverGroup] = [await addSecurityGroup(t.api, 'web'), await addServerGroup(t, 'web')];
    await t.cluster({ ...onNetwork(shouted(network)), subnets: [{ filter: { cidr: 'FD00:0001:0::/64' } }] });
    const spec = { image: shouted(image), serverGroup: shouted(serverGroup), securityGroups: [shouted(securityGroup)] };
    const { status } = await t.machine('m', spec);
    expect(status.resolved).to.include({ imageID: image.id, serverGroupID: serverGroup.id });
    expect((await t.one('ports', { name: 'm-0' })).security_groups).to.include(securityGroup.id);
  });

  const fallback = { cloud: { volumeZones: ['nova'], volumeZoneFallback: true } };
  scenario('may be a volume zone that Cinder replaces with its default', fallback, async (t) => {
    await t.cluster();
    await t.machine('m', { rootVolume: { sizeGiB: 20, availabilityZone: { from: 'Machine' } } }, { zone: 'az1' });
    expect((await t.one('volumes')).availability_zone).to.equal('nova');
  });

  scenario('may be an external network that is not marked so, if nothing needs that', async (t) => {
    const [nodes, uplink] = [await addNetwork(t.api, 'a', '10.6.0.0/24'), await addNetwork(t.api, 'b', '10.7.0.0/24')];
    const apiServer = { enableFloatingIP: false, fixedIP: '10.6.0.10' };
    const { status } = await t.cluster({ ...onNetwork(nodes), externalNetwork: { id: uplink.id }, apiServer });
    expect(status.externalNetwork.id).to.equal(uplink.id);
  });
});

story('a reference that the cloud would refuse', { cloud: {} }, (step) => {
  const disk = (name, volume) => ({ name, sizeGiB: 1, storage: { type: 'Volume', volume } });
  const large = { rootVolume: { sizeGiB: 20 }, ports: [{}] };

  step('is named, and leaves no port or volume behind', async (t) => {
    await t.cluster();
    const before = await t.snapshot();
    const mistakes = [
      [{ image: { id: ABSENT } }, `image {"id":"${ABSENT}"} not found`],
      [{ flavor: { id: 'm1.smal' } }, 'did you mean "m1.small"?'],
      [{ serverGroup: { id: ABSENT } }, `server group "${ABSENT}" not found`],
      [{ ports: [{}, { network: { id: ABSENT } }] }, `network {"id":"${ABSENT}"} not found`],
      [{ ports: [{}, { fixedIPs: [{ subnet: { id: ABSENT } }] }] }, `subnet {"id":"${ABSENT}"} not found`],
      [{ ports: [{}, { securityGroups: [{ id: ABSENT }] }] }, `security group {"id":"${ABSENT}"} not found`],
      [{ additionalBlockDevices: [disk('data', { type: 'fats' })] }, 'did you mean "fast"?'],
      [{ additionalBlockDevices: [disk('data', { availabilityZone: { name: 'az11' } })] }, 'did you mean "az1"?'],
    ];
    await t.apply(mistakes.map(([spec], index) => machine(`m${index}`, { ...large, ...spec })));
    for (const [index, [, words]] of mistakes.entries())
      await heldUp(t, MACHINE, `m${index}`, 'ReferenceNotFound', [words]);
    expect(await t.snapshot()).to.eql(before);
  });

  step('is answered with the id of a community or hidden image of that name, which then works', async (t) => {
    const images = [
      t.cloud.addImage({ name: 'community', visibility: 'community' }),
      t.cloud.addImage({ name: 'hidden', visibility: 'public', os_hidden: true }),
    ];
    for (const { id, name } of images) {
      await t.apply(machine(name, { image: named(name) }));
      await heldUp(t, MACHINE, name, 'ReferenceNotFound', [`give its id: ${id} (${name} image`]);
      expect((await t.machine(`${name}-by-id`, { image: { id } })).status.resolved.imageID).to.equal(id);
    }
  });
});

scenario('control plane zones that the cloud does not have are a warning', async (t) => {
  await t.cluster({ controlPlaneAvailabilityZones: ['az11'] });
  await warned(t, 'controlPlaneAvailabilityZones: availability zone "az11" not found');
});

scenario(
  'a machine may have a port with guaranteed bandwidth',
  { cloud: { portResourceRequests: true } },
  async (t) => {
    await t.cluster();
    expect((await t.machine('m')).status.instanceState).to.equal('ACTIVE');
  },
);

scenario('a managed VIP works on an existing network without port security', async (t) => {
  const network = await addNetwork(t.api, 'open', '10.6.0.0/24', { port_security_enabled: false });
  await t.apply(cluster({ ...onNetwork(network), apiServer: { managedVIP: {}, enableFloatingIP: false } }));
  const { status } = await t.provisioned(CLUSTER, 'demo');
  await t.machine('m', {}, CONTROL_PLANE);
  expect((await t.one('ports', { id: status.apiServerVIP.portID })).security_groups).to.eql([]);
});

scenario("a zone's subnet and a fallback flavor may be given by id", async (t) => {
  const network = await addNetwork(t.api, 'nodes', '10.8.0.0/24');
  const subnet = await addSubnet(t.api, network, '10.8.1.0/24');
  await addRouter(t.api, 'nodes', network.subnet, subnet);
  const tooLarge = await addFlavor(t.admin, `${t.namespace}-large`, { ...TOO_LARGE, ram: 8192 });
  t.defer(tooLarge.remove);
  const fallback = await addFlavor(t.admin, `${t.namespace}-small`, { ram: 4096 });
  t.defer(fallback.remove);

  await t.cluster({
    ...onNetwork(network),
    subnets: [{ id: network.subnet.id }],
    failureDomainSubnets: [{ failureDomain: 'az1', subnet: { id: subnet.id } }],
  });
  const spec = { flavor: named(tooLarge.name), fallbackFlavors: [{ id: fallback.id }] };
  const { status } = await t.machine('m', spec, { zone: 'az1' });
  expect(status.resolved).to.include({ flavorID: fallback.id });
  expect((await t.one('ports', { name: 'm-0' })).fixed_ips.map((ip) => ip.subnet_id)).to.eql([subnet.id]);
});
