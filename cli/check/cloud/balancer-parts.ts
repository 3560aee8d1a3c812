import { sumBy } from 'es-toolkit/math';
import { z } from 'zod';
import type { Project } from '../../../cloud/project.js';
import { listOf, text } from '../../../openstack/collection.js';
import { call } from '../../shared/session.js';

const part = z.object({ name: text, members: listOf(z.unknown()) });

/** Counts the parts of a project's load balancers whose names pass a test. Octavia reports limits, but no usage. */
export async function countBalancerParts({ session, id }: Project, isWanted: (name: string) => boolean = () => true) {
  const list = async (singular: string) => {
    const request = { service: 'load-balancer', operation: `${singular}_list`, query: { project_id: id } } as const;
    const { items } = await session.list({ ...request, path: ['lbaas', `${singular}s`] }, `${singular}s`, part, call);
    return items.filter(({ name }) => isWanted(name));
  };
  const [listeners, pools, monitors] = await Promise.all([list('listener'), list('pool'), list('healthmonitor')]);
  return {
    listeners: listeners.length,
    pools: pools.length,
    healthMonitors: monitors.length,
    members: sumBy(pools, ({ members }) => members.length),
  };
}
