// What a check knows of a network: one that exists, or the one that a cluster will create.
import { memoize } from 'es-toolkit/function';
import { z } from 'zod';
import type { ClusterSpec } from '../../../api/index.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import type { Project } from '../../../cloud/project.js';
import { resolveNetwork } from '../../../controllers/cluster/resolve.js';
import { collection, listOf, text } from '../../../openstack/collection.js';
import { call } from '../../shared/session.js';
import type { Located } from '../admission.js';
import { gatewayOf, hostRangeOf, isAddress, isCidr, rangeOfPool, type Range } from '../ip-ranges.js';
import type { ClusterPlan } from '../plan.js';

export interface KnownSubnet {
  /** Absent for one that the cluster will create. */
  id?: string;
  cidr: string;
  /** The ranges that Neutron hands out. */
  pools: Range[];
  /** The address that the cluster's router will take. */
  routerAddress?: string;
}

export interface KnownNetwork {
  /** Absent for one that the cluster will create. */
  id?: string;
  /** Such as `network "public"`. */
  title: string;
  /** The same for each use of one network. */
  key: string;
  own: boolean;
  shared: boolean;
  external: boolean;
  /** Absent if the project cannot see them all. */
  subnets?: KnownSubnet[];
}

const network = z.object({
  id: z.string(),
  name: text,
  project_id: text,
  shared: z.boolean().nullish(),
  'router:external': z.boolean().nullish(),
  subnets: z.array(z.string()).nullish(),
});

const subnet = z.object({
  id: z.string(),
  cidr: z.string(),
  allocation_pools: listOf(z.object({ start: z.string(), end: z.string() })),
});

export type NetworkReader = (id: string) => Promise<KnownNetwork | undefined>;

/** Reads each network once. It gives undefined for one that the project cannot see. */
export function networkReader({ session, id: projectId }: Project): NetworkReader {
  const service = 'network';
  const networks = collection(session, { service, path: ['networks'], singular: 'network', schema: network });
  const subnets = collection(session, { service, path: ['subnets'], singular: 'subnet', schema: subnet });
  return memoize(async (id: string) => {
    const found = await unlessForbidden(networks.get(id, call));
    if (!found) return undefined;
    const visible = await unlessForbidden(subnets.list({ network_id: id }, call));
    const isComplete = found.subnets?.length === visible?.length && visible?.every(({ cidr }) => isCidr(cidr));
    return {
      id,
      key: id,
      title: found.name ? `network ${JSON.stringify(found.name)}` : `network ${id}`,
      own: found.project_id === projectId,
      shared: found.shared === true,
      external: found['router:external'] === true,
      subnets: isComplete
        ? visible?.map(({ allocation_pools, ...rest }) => ({ ...rest, pools: rangesOf(allocation_pools) }))
        : undefined,
    };
  });
}

/** Undefined where the manifests do not say, or name one that cannot be found. */
export async function networkOfCluster(
  { namespace, name, infrastructure, managedElsewhere }: ClusterPlan,
  { project, readNetwork }: { project: Project; readNetwork: NetworkReader },
): Promise<KnownNetwork | undefined> {
  if (!infrastructure || managedElsewhere) return undefined;
  if (infrastructure.spec.managedSubnets?.length) {
    const { spec } = infrastructure;
    const external = await new Resolver().existing(project.references.externalNetwork(spec.externalNetwork));
    const hasRouter = spec.router !== undefined || (spec.enableExternalNetwork !== false && external !== undefined);
    const identity = { key: `${namespace}/${name}`, title: "the cluster's network" };
    return {
      ...identity,
      own: true,
      shared: false,
      external: false,
      subnets: managedSubnetsOf(infrastructure, hasRouter),
    };
  }
  if (!['managedSubnets', 'network', 'subnets', 'failureDomainSubnets'].every((field) => infrastructure.isKnown(field)))
    return undefined;
  const resolver = new Resolver();
  const found = await resolveNetwork(resolver, project.references, infrastructure.spec);
  return found && resolver.failures.length === 0 ? readNetwork(found.network.id) : undefined;
}

function managedSubnetsOf(cluster: Located<ClusterSpec>, hasRouter: boolean): KnownSubnet[] | undefined {
  const { managedSubnets = [] } = cluster.spec;
  if (!cluster.isKnown('managedSubnets') || !managedSubnets.every(({ cidr }) => isCidr(cidr))) return undefined;
  return managedSubnets.map(({ cidr, allocationPools = [] }) => {
    const { first, last } = hostRangeOf(cidr);
    const pools = rangesOf(allocationPools);
    const gateway = gatewayOf(cidr);
    const whole = { first: gateway ? first + 1n : first, last };
    return { cidr, pools: pools.length > 0 ? pools : [whole], routerAddress: hasRouter ? gateway : undefined };
  });
}

function rangesOf(pools: { start: string; end: string }[]): Range[] {
  const ranges = pools.filter(({ start, end }) => isAddress(start) && isAddress(end)).map(rangeOfPool);
  return ranges.filter(({ first, last }) => first <= last);
}
