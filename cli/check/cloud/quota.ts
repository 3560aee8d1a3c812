import { sum } from 'es-toolkit/math';
import { z } from 'zod';
import type { Project } from '../../../cloud/project.js';
import { OpenStackError } from '../../../openstack/errors.js';
import { call } from '../../shared/session.js';
import { RESOURCES, type Demand, type Resource } from '../demand.js';
import type { ClusterPlan } from '../plan.js';
import type { Context } from '../references.js';
import { countBalancerParts } from './balancer-parts.js';
import { holdingsOf } from './holdings.js';

export interface QuotaRow {
  resource: Resource;
  /** At rest. */
  needed: number;
  surge: number;
  /** The part of `needed` that exists already. */
  held: number;
  /** Absent if there is no limit. */
  free?: number;
  fits: boolean;
}

/** The limit and the use of each resource. A negative limit is none. */
type Usage = Partial<Record<Resource, { limit?: number | null; used?: number }>>;

const amount = z.number().nullish();
// Octavia has spelt two of these in two ways.
const balancerQuota = z.object({
  quota: z.object({
    load_balancer: amount,
    loadbalancer: amount,
    listener: amount,
    pool: amount,
    member: amount,
    health_monitor: amount,
    healthmonitor: amount,
  }),
});

const READERS: { resources: Resource[]; read: (project: Project) => Promise<Usage> }[] = [
  {
    resources: ['instances', 'cores', 'ram', 'serverGroups'],
    async read({ api }) {
      const limits = await api.nova.limits(call);
      return {
        instances: { limit: limits.maxTotalInstances, used: limits.totalInstancesUsed },
        cores: { limit: limits.maxTotalCores, used: limits.totalCoresUsed },
        ram: { limit: limits.maxTotalRAMSize, used: limits.totalRAMUsed },
        serverGroups: { limit: limits.maxServerGroups, used: limits.totalServerGroupsUsed },
      };
    },
  },
  {
    resources: ['volumes', 'gigabytes'],
    async read({ api }) {
      const limits = await api.cinder.limits(call);
      return {
        volumes: { limit: limits.maxTotalVolumes, used: limits.totalVolumesUsed },
        gigabytes: { limit: limits.maxTotalVolumeGigabytes, used: limits.totalGigabytesUsed },
      };
    },
  },
  {
    resources: [
      'networks',
      'subnets',
      'routers',
      'ports',
      'trunks',
      'floatingIPs',
      'securityGroups',
      'securityGroupRules',
    ],
    async read({ api, id }) {
      const usage = await api.neutron.quotaUsage(id, call);
      return {
        networks: usage.network,
        subnets: usage.subnet,
        routers: usage.router,
        ports: usage.port,
        trunks: usage.trunk,
        floatingIPs: usage.floatingip,
        securityGroups: usage.security_group,
        securityGroupRules: usage.security_group_rule,
      };
    },
  },
  {
    resources: ['loadBalancers', 'listeners', 'pools', 'healthMonitors', 'members'],
    async read(project) {
      const { session, caches, id } = project;
      const request = { service: 'load-balancer', operation: 'quota_get', path: ['lbaas', 'quotas', id] } as const;
      const [{ quota }, all, parts] = await Promise.all([
        session.fetch(request, balancerQuota, call),
        caches.loadBalancers.kind.list(call),
        countBalancerParts(project),
      ]);
      return {
        loadBalancers: { limit: quota.loadbalancer ?? quota.load_balancer, used: all.length },
        listeners: { limit: quota.listener, used: parts.listeners },
        pools: { limit: quota.pool, used: parts.pools },
        healthMonitors: { limit: quota.healthmonitor ?? quota.health_monitor, used: parts.healthMonitors },
        members: { limit: quota.member, used: parts.members },
      };
    },
  },
];

/** Sets what a project's clusters need, when all of them roll at once, against what it has free. */
export async function checkQuota(context: Context, clusters: ClusterPlan[], demands: Demand[]): Promise<QuotaRow[]> {
  const { project, findings } = context;
  const total = (resource: Resource, times: 'count' | 'surge'): number =>
    sum(demands.map((demand) => (demand.each[resource] ?? 0) * demand[times]));
  const largest = (resource: Resource): Demand | undefined =>
    demands.toSorted((a, b) => (b.each[resource] ?? 0) * b.count - (a.each[resource] ?? 0) * a.count)[0];

  const readable = await Promise.all(
    READERS.map(async ({ resources, read }) => {
      const wanted = resources.filter((resource) => total(resource, 'count') > 0);
      const where = wanted[0] && largest(wanted[0])?.where;
      if (!where) return [];
      try {
        const usage = await read(project);
        return wanted.map((resource) => ({ resource, ...usage[resource] }));
      } catch (error) {
        if (!(error instanceof OpenStackError) || error.kind === 'unavailable') throw error;
        // A load balancer's missing service has been reported with its references.
        if (error.kind !== 'noService') findings.warning(where, `a quota could not be read: ${error.message}`);
        else if (error.service === 'volume') findings.error(where, `these machines need volumes, but ${error.message}`);
        return [];
      }
    }),
  );
  const usages = readable.flat();
  if (usages.length === 0) return [];

  const holdings = await holdingsOf(project, clusters, new Set(usages.map(({ resource }) => resource)));
  return usages.map(({ resource, limit, used = 0 }) => {
    const [needed, surge] = [total(resource, 'count'), total(resource, 'surge')];
    const held = holdings[resource] ?? 0;
    const free = (limit ?? -1) < 0 ? undefined : Math.max(0, (limit ?? 0) - used);
    const more = needed + surge - held;
    const where = largest(resource)?.where;
    const fits = free === undefined || more <= free;
    if (!fits && where) {
      const parts = [
        `${needed} needed`,
        surge > 0 && `${surge} more for a rollout`,
        held > 0 && `${held} there already`,
      ].filter(Boolean);
      const message = `quota of ${RESOURCES[resource]} in project ${project.name}: ${parts.join(', ')}, but only ${free} free`;
      findings.error(where, `${message}; ask for less, or have the quota raised by ${more - free}`);
    }
    return { resource, needed, surge, held, free, fits };
  });
}
