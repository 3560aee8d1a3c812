// A cluster that has every setting for day two, on a network of somebody else's with a subnet for each zone.
import { TOO_LARGE } from '../support/seed.js';
import { documented } from '../support/docs.js';
import { named } from '../support/manifests.js';
import { HOOK } from '../support/stories/api-rollouts.js';

export const DAY_TWO_FEATURES = { endpoint: 'load balancer', dayTwo: true, rules: { controlplane: 23, worker: 23 } };

const specOf = (page) => documented(page).OpenStackCluster.spec;

/** What the cloud's operator and the project's other users have set up. */
export function prepareCloud({ rig: { cloud }, strangers }) {
  const create = (path, kind, fields) => cloud.call('network', 'POST', path, { [kind]: fields })[kind];
  const { user, ...project } = cloud.project();
  cloud.identity.grant(user, project, 'manager');
  cloud.addFlavor({ name: 'm1.huge', ...TOO_LARGE });
  strangers.adding(() => {
    const network = create('/networks', 'network', { name: 'nodes' });
    const external_gateway_info = { network_id: cloud.state.networks.where({ name: 'public' })[0].id };
    const router = create('/routers', 'router', { name: 'nodes', external_gateway_info });
    for (const number of [1, 2]) {
      const fields = { name: `nodes-az${number}`, network_id: network.id, ip_version: 4, cidr: `10.8.${number}.0/24` };
      cloud.call('network', 'PUT', `/routers/${router.id}/add_router_interface`, {
        subnet_id: create('/subnets', 'subnet', fields).id,
      });
    }
    for (const name of ['monitoring', 'backup']) create('/security-groups', 'security_group', { name });
  });
}

export function createCluster(run) {
  prepareCloud(run);
  return run.cluster.create({
    managedSubnets: undefined,
    router: named('nodes'),
    failureDomainSubnets: specOf('zone-subnets').failureDomainSubnets,
    managedSecurityGroups: specOf('security-groups').managedSecurityGroups,
    apiServer: specOf('api-rollouts').apiServer,
    labelPropagation: { fromMachines: true },
    controlPlaneLiveMigration: true,
  });
}

export const WITH_FALLBACK = {
  controlPlane: true,
  zone: 'az2',
  volumes: ['root'],
  labels: { team: 'data' },
  spec: { flavor: named('m1.huge'), fallbackFlavors: [named('m1.medium')], securityGroups: [named('monitoring')] },
};

export async function markNodeReady({ rig }, name) {
  const condition = { type: 'NodeReady', status: 'True', reason: 'NodeReady', message: '' };
  const conditions = [{ ...condition, lastTransitionTime: '2026-01-01T00:00:00Z' }];
  const machine = {
    apiVersion: 'cluster.x-k8s.io/v1beta2',
    kind: 'Machine',
    metadata: { name },
    status: { conditions },
  };
  await rig.patch('Machine', name, machine, { type: 'apply', subresource: 'status' });
}

const hostSharedOf = async ({ rig }, name) =>
  (await rig.get('Machine', name))?.status?.conditions?.find(({ type }) => type === 'HostShared')?.status;

/** What must not be so at any moment. */
export async function dayTwoHazards(run) {
  const marked = await Promise.all(run.cluster.machineNames.map((name) => hostSharedOf(run, name)));
  const migrations = run.rig.cloudWrites.filter((write) => write.endsWith('/action'));
  return [
    marked.filter((status) => status === 'True').length > 1 && 'HostShared is True on two Machines',
    run.all('servers', { status: 'MIGRATING' }).length > 1 && 'two servers are migrating',
    migrations.length > 3 && 'Nova has taken more than three migrations',
  ].filter(Boolean);
}

export async function dayTwoShortfalls(run) {
  const { rig, cluster, strangers } = run;
  const { securityGroups, subnets } = rig.cloud.state;
  const faults = [];
  const check = (holds, what) => holds || faults.push(`not so: ${what}`);
  for (const [name, { zone, spec = {} }] of cluster.machines) {
    const [server, port] = [run.one('servers', { name }), run.one('ports', { name: `${name}-0` })];
    const groups = port.security_groups.map((id) => securityGroups.get(id).name).sort();
    const wanted = [
      strangers.names.securityGroup('controlplane'),
      ...(spec.securityGroups ?? []).map(({ filter }) => filter.name),
    ];
    check(groups.join() === wanted.sort().join(), `${name} has the groups ${wanted}`);
    check(subnets.get(port.fixed_ips[0].subnet_id).name === `nodes-${zone}`, `${name} has its zone's subnet`);
    check(!spec.fallbackFlavors || server.flavor.name === 'm1.medium', `${name} has its fallback flavor`);
    check(HOOK in ((await rig.get('Machine', name)).metadata.annotations ?? {}), `${name} has the deletion hook`);
    check((await hostSharedOf(run, name)) === 'False', `${name} has HostShared False`);
  }
  const hosts = run.all('servers').map(({ host }) => host);
  check(new Set(hosts).size === hosts.length, 'each server has a host of its own');
  check(run.one('monitors').type === 'HTTPS', 'the monitor asks for /readyz');
  check(run.one('listeners').timeout_client_data === 3_600_000, 'the listener has its timeouts');
  return faults;
}
