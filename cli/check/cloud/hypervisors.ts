// How many hypervisors each zone has, as far as a project can tell.
import { z } from 'zod';
import { unlessUnanswered } from '../../../cloud/lookup/failures.js';
import type { Project } from '../../../cloud/project.js';
import { call } from '../../shared/session.js';

export interface Hypervisors {
  /** By zone. */
  counts: Map<string, number>;
  /** False if there may be more. */
  exact: boolean;
}

const zoneDetail = z.object({
  zoneName: z.string(),
  hosts: z.record(z.string(), z.record(z.string(), z.unknown())).nullish(),
});

/** Nova lists the hosts only to an administrator. Others know one in each zone, and those that their servers are on. */
export async function countHypervisors({ session, api, references }: Project): Promise<Hypervisors> {
  const request = { service: 'compute', operation: 'availability_zone_list' } as const;
  const path = ['os-availability-zone', 'detail'];
  const detail = await unlessUnanswered(session.list({ ...request, path }, 'availabilityZoneInfo', zoneDetail, call));
  const counts = new Map<string, number>();
  for (const { zoneName, hosts } of detail?.items ?? []) {
    const count = Object.values(hosts ?? {}).filter((services) => 'nova-compute' in services).length;
    if (count > 0) counts.set(zoneName, count);
  }
  if (counts.size > 0) return { counts, exact: true };

  const { items: servers } = await api.nova.servers.list({}, call);
  for (const name of (await unlessUnanswered(references.zones())) ?? servers.map(({ zone }) => zone)) {
    const hosts = new Set(servers.flatMap(({ zone, hostId }) => (zone === name && hostId ? hostId : [])));
    counts.set(name, Math.max(1, hosts.size));
  }
  return { counts, exact: false };
}
