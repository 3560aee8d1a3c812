// Lists what workload clusters have created in a project. The caches hold only what has our mark, so this asks the cloud.
import type { Snapshot } from '../../openstack/cinder.js';
import type { OpenStack } from '../../openstack/client.js';
import { isClosedToUs } from '../../openstack/errors.js';
import { isServerPort } from '../../openstack/neutron.js';
import type { Call } from '../../openstack/session.js';
import { describe, isAmphoraPort } from '../blockers.js';
import type { Project } from '../project.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { UserError } from '../user-error.js';
import { clusterOfData, clusterOfFloatingIp, clusterOfGroup, clusterOfService, isOfService } from './marks.js';
import { claimOnBalancer, type Workload } from './proof.js';

/** We never create these, nor mark them. */
export type LeftoverKind<R extends CloudResource = CloudResource> = Pick<Kind<R>, 'noun' | 'list' | 'get' | 'remove'>;

export interface Leftover {
  kind: LeftoverKind;
  resource: CloudResource;
  /** The field of `workloadCleanup` that decides about it. */
  field: 'loadBalancers' | 'floatingIPs' | 'volumes';
  /** The name in its mark. */
  cluster: string;
}

export function snapshotKind({ cinder: { snapshots } }: OpenStack): LeftoverKind<Snapshot> {
  return {
    noun: 'volume snapshot',
    list: (call) => snapshots.list({}, call),
    get: (id, call) => snapshots.get(id, call),
    async remove(snapshot, call) {
      if (snapshot.status === 'error_deleting') {
        const advice = `ask the cloud's operator to run: openstack volume snapshot delete --force ${snapshot.id}`;
        throw new UserError('VolumeError', `Cinder could not delete ${describe('snapshot', snapshot)}; ${advice}`);
      }
      if (!['available', 'error'].includes(snapshot.status)) return {};
      await snapshots.remove(snapshot.id, call);
      return { status: 'deleting' };
    },
  };
}

/** Nothing can have been created in a service that is absent or closed to the project. */
export async function listIfServed<R extends CloudResource>(kind: LeftoverKind<R>, call: Call): Promise<R[]> {
  try {
    return await kind.list(call);
  } catch (error) {
    if (isClosedToUs(error)) return [];
    throw error;
  }
}

/** All that names a workload cluster, whichever that is. */
export async function listLeftovers({ api, caches }: Project, call: Call): Promise<Leftover[]> {
  const list = async <R extends CloudResource>(
    field: Leftover['field'],
    kind: LeftoverKind<R>,
    clusterOf: (resource: R) => string | undefined,
  ) =>
    (await listIfServed(kind, call)).flatMap((resource): Leftover[] => {
      const cluster = clusterOf(resource);
      return cluster === undefined ? [] : [{ kind, resource, field, cluster }];
    });
  const lists = await Promise.all([
    list('loadBalancers', caches.loadBalancers.kind, ({ name }) => clusterOfService(name)),
    list('loadBalancers', caches.securityGroups.kind, clusterOfGroup),
    list('floatingIPs', caches.floatingIps.kind, clusterOfFloatingIp),
    list('volumes', caches.volumes.kind, clusterOfData),
    list('volumes', snapshotKind(api), clusterOfData),
  ]);
  return lists.flat();
}

/** The load balancers of the Services of a cluster whose own servers have gone. */
export async function findServiceBalancers({ api, caches }: Project, { name, networkIds }: Workload, call: Call) {
  const all = (await listIfServed(caches.loadBalancers.kind, call)).filter(
    (each) => each.provisioning_status !== 'DELETED',
  );
  const exclusive: string[] = [];
  for (const network_id of networkIds.filter((id) =>
    all.some((each) => each.vip_network_id === id && isOfService(each.name)),
  )) {
    // Another cluster may have been put on this network, and its cloud controller may have the stock name too.
    const servers = (await api.neutron.ports.list({ network_id }, call)).filter(isServerPort);
    if (servers.every(isAmphoraPort)) exclusive.push(network_id);
  }
  const having = (claim: 'ours' | 'shared') =>
    all.filter((each) => claimOnBalancer(each, { name, networkIds: exclusive }) === claim);
  return { ours: having('ours'), shared: having('shared') };
}
