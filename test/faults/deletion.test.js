// What Nova, Neutron, Cinder and Octavia leave in the way of a deletion. Each test ends by deleting the cluster, and
// fails if anything of ours is left.

import { expect } from 'chai';
import { namesOf } from '#cloud/names.js';
import { EVERY_FEATURE, VOLUMES } from './cluster.js';
import { DISTURBANCES, late } from './disturbances.js';
import { life, restore, up } from './life.js';
import { FIRST_RELEASE } from './release.js';
import { SETTLE_MS } from './rig.js';
import { buildWithCapo, CAPO_FEATURES } from './takeover.js';

const MACHINE = 'OpenStackMachine';
const CLUSTER = 'OpenStackCluster';
const BALANCED = { endpoint: 'load balancer' };
const OVN = { apiServer: { managedLoadBalancer: { enabled: true, provider: 'ovn' } } };

const neutron = ({ rig }, kind, fields) => rig.cloud.call('network', 'POST', `/${kind}s`, { [kind]: fields })[kind];

/** Disturbs each write that matches, the first time that it is made. */
function disturbFirst(run, pattern, fault) {
  const seen = new Set();
  run.choose = (_, write) => {
    if (!write || !pattern.test(write.name) || seen.has(write.name)) return undefined;
    seen.add(write.name);
    return fault;
  };
}

describe('A volume that Nova leaves reserved or attached', () => {
  const features = { endpoint: 'floating IP', serverGroups: true };

  async function fillServerGroup(run) {
    run.rig.cloud.setQuota('demo', { server_group_members: 1 });
    await up(run, { controlPlane: true });
    await run.cluster.addMachine('second', { controlPlane: true, volumes: VOLUMES });
    await run.condition(MACHINE, 'second', 'Ready', 'False', 'ServerGroupFull');
  }

  life(
    'for a full server group is freed, and the machine boots once the quota is raised',
    { features },
    async (run) => {
      await fillServerGroup(run);
      await run.wait(120_000);
      expect(run.rig.events.filter((event) => /^RequestRefused/.test(event))).to.eql([]);
      await run.condition(MACHINE, 'second', 'Ready', 'False', 'ServerGroupFull');
      run.rig.cloud.setQuota('demo', { server_group_members: -1 });
      await run.converge();
    },
  );

  life('for a full server group is deleted with its machine', { features }, async (run) => {
    await fillServerGroup(run);
    expect(run.all('volumes', { status: 'reserved' })).to.have.length(2);
  });

  life('for a server that is deleted before it has a host goes', { cloud: { release: 'zed' } }, async (run) => {
    await up(run);
    run.rig.cloud.settings.buildMs = 400_000;
    await run.cluster.addMachine('m', { volumes: VOLUMES });
    await run.until(() => expect(run.one('servers').host).to.equal(null));
  });

  life('because Cinder was down during the delete goes', { cloud: { failDetach: true } }, async (run) => {
    await up(run, { volumes: VOLUMES });
  });
});

describe("A machine's port that names a server", () => {
  life('which is gone, since Nova could not unbind it, is deleted', {}, async (run) => {
    await up(run, {});
    const { id } = run.one('servers');
    await run.rig.whileStopped(async () => {
      run.rig.cloud.call('compute', 'DELETE', `/servers/${id}`);
      await run.until(() => expect(run.all('servers')).to.eql([]));
      const port = { device_id: id, device_owner: 'compute:az1' };
      run.rig.cloud.call('network', 'PUT', `/ports/${run.one('ports', { name: 'm-0' }).id}`, { port });
      await run.cluster.removeMachine('m');
    });
    await run.gone(MACHINE, 'm');
  });

  life("which is another machine's stays, and is named", {}, async (run) => {
    await up(run, {});
    await run.cluster.addMachine('other', {});
    await run.converge();
    const other = run.one('servers', { name: 'other' }).id;
    const interfaces = (server) => `/servers/${server}/os-interface`;
    const { id, device_id } = run.one('ports', { name: 'm-0' });
    run.rig.cloud.call('compute', 'DELETE', `${interfaces(device_id)}/${id}`);
    run.rig.cloud.call('compute', 'POST', interfaces(other), { interfaceAttachment: { port_id: id } });
    await run.cluster.removeMachine('m');
    const message = await run.condition(MACHINE, 'm', 'Ready', 'False', 'ResourceInUse');
    expect(message).to.include(`openstack server remove port ${other} ${id}`);
    run.rig.cloud.call('compute', 'DELETE', `${interfaces(other)}/${id}`);
    await run.gone(MACHINE, 'm');
  });
});

describe('A server whose host dies while it is deleted goes once Nova has noticed', () => {
  const killHost = (run, name) => run.rig.cloud.setHostDown(run.one('servers', { name }).host);

  life('with a request a minute', {}, async (run) => {
    await up(run, {});
    killHost(run, 'm');
    await run.cluster.removeMachine('m');
    await run.gone(MACHINE, 'm');
    expect(run.rig.cloudWrites.filter((name) => name === 'compute DELETE /servers/m').length).to.be.within(2, 3);
  });

  life('also where CAPO began the delete', { features: CAPO_FEATURES }, async (run) => {
    await run.rig.whileStopped(async () => {
      await buildWithCapo(run);
      killHost(run, 'cp');
      run.rig.cloud.call('compute', 'DELETE', `/servers/${run.one('servers', { name: 'cp' }).id}`);
      await run.cluster.prune();
    });
  });
});

describe("A trunk's subports go with the machine", () => {
  function addSubport(run, trunk) {
    const { id } = neutron(run, 'port', { name: 'vlan', network_id: run.one('networks').id });
    const sub_ports = [{ port_id: id, segmentation_type: 'vlan', segmentation_id: 101 }];
    run.rig.cloud.call('network', 'PUT', `/trunks/${trunk.id}/add_subports`, { sub_ports });
  }

  life('of a trunk of ours', {}, async (run) => {
    await up(run, { trunk: true });
    addSubport(run, run.one('trunks'));
  });

  life('of a trunk that a CNI has added', {}, async (run) => {
    await up(run, {});
    addSubport(run, neutron(run, 'trunk', { port_id: run.one('ports', { name: 'm-0' }).id }));
  });

  life('when the manager dies just after the trunk has gone', {}, async (run) => {
    await up(run, { trunk: true });
    addSubport(run, run.one('trunks'));
    disturbFirst(run, /^network DELETE \/trunks/, DISTURBANCES['killed after'](run));
  });
});

describe("A cluster's network is deleted", () => {
  life(
    "though OVN has left its monitor's port",
    { features: BALANCED, cloud: { monitorPortStays: true } },
    async (run) => {
      await up(run, { controlPlane: true }, OVN);
      run.one('ports', { device_owner: 'ovn-lb-hm:distributed' });
    },
  );

  const podRoute = { destination: '192.168.1.0/24', nexthop: '10.6.0.20' };
  const setRoutes = ({ rig }, { id }, routes) =>
    rig.cloud.call('network', 'PUT', `/routers/${id}`, { router: { routes } });

  life('though the cloud controller has added routes to our router', {}, async (run) => {
    await up(run);
    setRoutes(run, run.one('routers'), [podRoute]);
  });

  for (const absentExtensions of [[], ['extraroute-atomic']]) {
    const how = absentExtensions.length > 0 ? ', where routes can only be replaced whole' : '';
    life(`and the user's router keeps its other routes${how}`, { cloud: { absentExtensions } }, async (run) => {
      const { cloud } = run.rig;
      const [{ id: network_id }] = cloud.state.networks.where({ name: 'public' });
      const router = neutron(run, 'router', { name: 'shared', external_gateway_info: { network_id } });
      const ownRoute = { destination: '172.16.0.0/24', nexthop: '127.100.0.200' };
      await up(run, undefined, { router: { id: router.id } });
      setRoutes(run, router, [podRoute, ownRoute]);
      await run.rig.remove(CLUSTER, 'demo');
      await run.gone(CLUSTER, 'demo');
      expect(run.one('routers').routes).to.eql([ownRoute]);
      run.strangers.keep(router.id);
    });
  }
});

describe('A create that lands after the settle time', () => {
  const LATE_MS = 5 * SETTLE_MS;
  const KINDS = /POST \/(networks|routers|security-groups|floatingips|ports|os-server-groups|lbaas\/loadbalancers) /;

  for (const restarted of [false, true]) {
    life(
      `goes with its owner${restarted ? ', under the next manager' : ''}`,
      { features: EVERY_FEATURE },
      async (run) => {
        disturbFirst(run, KINDS, late(run, LATE_MS));
        await up(run, { controlPlane: true, pool: true });
        await run.wait(LATE_MS);
        for (const kind of ['networks', 'routers', 'loadBalancers', 'serverGroups'])
          expect(run.all(kind), kind).to.have.length(2);
        expect(run.all('ports', { name: 'm-0' })).to.have.length(2);
        if (restarted) await restore(run);
      },
    );
  }

  life('stays, and is named, if it is a volume', {}, async (run) => {
    disturbFirst(run, /^volume POST \/volumes /, late(run, LATE_MS));
    await up(run, { volumes: ['root'] });
    await run.wait(LATE_MS + 5000);
    const { id } = run.one('volumes', { status: 'available' });
    run.strangers.keep(id);
    await run.cluster.removeMachine('m');
    await run.gone(MACHINE, 'm');
    expect(run.rig.events.join()).to.include(`openstack volume delete ${id}`);
  });
});

describe('What we may not delete is named with the command that removes it, after which the deletion ends:', () => {
  /** `block` gives the command, and the request that it makes. */
  function blockedBy(title, { options = {}, machine, spec, kind = CLUSTER }, block) {
    life(title, options, async (run) => {
      await up(run, machine, spec);
      const [command, ...request] = await block(run);
      await run.wait(5000);
      await run.cluster.prune();
      const name = kind === CLUSTER ? 'demo' : 'm';
      await run.until(async () =>
        expect(await run.condition(kind, name, 'Ready', 'False', 'ResourceInUse')).to.include(command),
      );
      run.rig.cloud.call(...request);
    });
  }

  blockedBy('a port on the network', {}, (run) => {
    const { id } = neutron(run, 'port', { network_id: run.one('networks').id });
    return [`openstack port delete ${id}`, 'network', 'DELETE', `/ports/${id}`];
  });

  blockedBy("a Service's load balancer", {}, (run) => {
    const loadbalancer = { name: 'kube_service_demo_default_web', vip_subnet_id: run.one('subnets').id };
    const { id } = run.rig.cloud.call('load-balancer', 'POST', '/lbaas/loadbalancers', { loadbalancer }).loadbalancer;
    return [`openstack loadbalancer delete --cascade ${id}`, 'load-balancer', 'DELETE', `/lbaas/loadbalancers/${id}`];
  });

  life('the port of a load balancer that OVN refused the first release', { release: FIRST_RELEASE }, async (run) => {
    const managedLoadBalancer = { enabled: true, provider: 'ovn', allowedCIDRs: ['10.0.0.0/8'] };
    await run.cluster.create({ apiServer: { managedLoadBalancer } });
    await run.condition(CLUSTER, 'demo', 'Ready');
    const { vip_port_id } = run.one('loadBalancers', { name: namesOf(run.rig.namespace, 'demo').loadBalancer });
    const { id } = run.all('ports', { device_owner: 'ovn-lb:vip' }).find((port) => port.id !== vip_port_id);
    await run.rig.whileStopped(() => run.cluster.prune());
    const message = await run.condition(CLUSTER, 'demo', 'Ready', 'False', 'ResourceInUse');
    expect(message).to.include(`openstack port delete ${id}`);
    run.rig.cloud.call('network', 'DELETE', `/ports/${id}`);
  });

  const otherSubnet = (run) =>
    run.strangers.adding(() =>
      neutron(run, 'subnet', { network_id: neutron(run, 'network', {}).id, cidr: '10.7.0.0/24', ip_version: 4 }),
    );

  blockedBy('another subnet on our router', {}, (run) => {
    const { id } = run.one('routers');
    const body = { subnet_id: otherSubnet(run).id };
    const { port_id } = run.rig.cloud.call('network', 'PUT', `/routers/${id}/add_router_interface`, body);
    return [
      `openstack router remove port ${id} ${port_id}`,
      'network',
      'PUT',
      `/routers/${id}/remove_router_interface`,
      body,
    ];
  });

  blockedBy('a port elsewhere that uses a managed security group', {}, (run) => {
    const [group] = run.all('securityGroups');
    const { id } = neutron(run, 'port', { network_id: otherSubnet(run).network_id, security_groups: [group.id] });
    return [`openstack port unset --security-group ${group.id} ${id}`, 'network', 'DELETE', `/ports/${id}`];
  });

  blockedBy('a lock on the server', { machine: {}, kind: MACHINE }, (run) => {
    const { id } = run.one('servers');
    run.rig.cloud.call('compute', 'POST', `/servers/${id}/action`, { lock: null });
    return [`openstack server unlock ${id}`, 'compute', 'POST', `/servers/${id}/action`, { unlock: null }];
  });

  blockedBy('a snapshot of a volume', { machine: { volumes: ['root'] }, kind: MACHINE }, (run) => {
    const snapshot = { volume_id: run.one('volumes').id, force: true };
    const { id } = run.rig.cloud.call('volume', 'POST', '/snapshots', { snapshot }).snapshot;
    return [`openstack volume snapshot delete ${id}`, 'volume', 'DELETE', `/snapshots/${id}`];
  });

  blockedBy(
    'another server that has taken a volume',
    { machine: { volumes: ['etcd'] }, kind: MACHINE },
    async (run) => {
      const { cloud } = run.rig;
      const { id: volumeId } = run.one('volumes');
      const [other] = cloud.state.servers.all().filter(({ id }) => run.strangers.owns(id));
      cloud.call('compute', 'DELETE', `/servers/${run.one('servers').id}/os-volume_attachments/${volumeId}`);
      await run.wait(5000);
      const attachments = `/servers/${other.id}/os-volume_attachments`;
      cloud.call('compute', 'POST', attachments, { volumeAttachment: { volumeId } });
      return [
        `openstack server remove volume ${other.id} ${volumeId}`,
        'compute',
        'DELETE',
        `${attachments}/${volumeId}`,
      ];
    },
  );
});
