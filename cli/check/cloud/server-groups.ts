// Whether each server group can hold its machines, and the extra ones of a rollout.
import { groupBy, maxBy, uniq } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { sum, sumBy } from 'es-toolkit/math';
import { z } from 'zod';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import type { Project } from '../../../cloud/project.js';
import { collection, listOf, text } from '../../../openstack/collection.js';
import { SERVER_GROUP_RULES } from '../../../openstack/nova.js';
import { call } from '../../shared/session.js';
import { managedGroupOf } from '../demand.js';
import type { Findings, Where } from '../findings.js';
import type { ClusterPlan, Group } from '../plan.js';
import type { Context } from '../references.js';
import { countHypervisors, type Hypervisors } from './hypervisors.js';
import type { Needs } from './needs.js';
import { ownPortTest } from './own-ports.js';

type ClusterNeeds = Needs & { cluster: ClusterPlan };

interface ServerGroup {
  title: string;
  policy: string;
  /** How many members anti-affinity allows on one hypervisor. */
  perHost: number;
  machines: Group[];
  /** How many of its members belong to no cluster among the manifests. */
  others: number;
}

const existingGroup = z.object({
  name: text,
  policy: text,
  policies: listOf(z.string()),
  rules: z.object({ max_server_per_host: z.coerce.number().optional() }).nullish(),
  members: listOf(z.string()),
});

export async function checkServerGroups({ project, findings }: Context, needs: ClusterNeeds[]): Promise<void> {
  const groups = [...managedGroups(needs), ...(await existingGroups(project, needs))];
  if (groups.length === 0) return;
  const limit = (await unlessForbidden(project.api.nova.limits(call)))?.maxServerGroupMembers ?? -1;
  const hypervisors = once(() => countHypervisors(project));
  for (const group of groups) {
    const where = placeOf(group.machines);
    if (!where) continue;
    if (limit >= 0) checkMembers(group, limit, project.name, where, findings);
    if (group.policy === 'affinity') checkOneZone(group, findings);
    if (group.policy === 'anti-affinity') checkHosts(group, await hypervisors(), findings);
  }
}

const sizeOf = (machines: Group[]): number => sumBy(machines, ({ replicas, surge }) => replicas + surge);
const placeOf = (machines: Group[]): Where | undefined => maxBy(machines, ({ replicas }) => replicas)?.where;
const zoneOf = ({ zone }: Group): string => zone?.name.split(':', 1).join() ?? '';
const withRollout = (machines: Group[]): string => (machines.some(({ surge }) => surge > 0) ? ' with a rollout' : '');

/** A machine in another project than its cluster joins no managed group. */
function managedGroups(needs: ClusterNeeds[]): ServerGroup[] {
  return needs
    .filter(({ machines }) => !machines)
    .flatMap(({ cluster }) => {
      const joining = needs.flatMap(({ machines, cluster: owner }) => {
        const spec = owner === cluster ? cluster.infrastructure?.spec : undefined;
        const managed = spec && machines && managedGroupOf(spec, machines.group);
        return managed && machines.group.replicas > 0 ? { ...managed, group: machines.group } : [];
      });
      return Object.entries(groupBy(joining, ({ name }) => name)).map(([name, members]) => ({
        title: `the cluster's server group ${name}`,
        policy: members[0]?.policy ?? '',
        perHost: 1,
        machines: members.map(({ group }) => group),
        others: 0,
      }));
    });
}

async function existingGroups(project: Project, needs: ClusterNeeds[]): Promise<ServerGroup[]> {
  const joining = needs.flatMap(({ machines }) =>
    machines?.serverGroupId && machines.group.replicas > 0 ? machines : [],
  );
  if (joining.length === 0) return [];
  const reader = collection(project.session, {
    service: 'compute',
    path: ['os-server-groups'],
    singular: 'server_group',
    microversion: Math.min(SERVER_GROUP_RULES, await project.session.novaVersion(call)),
    schema: existingGroup,
  });
  const ownServers = once(async () => {
    const isOwn = await ownPortTest(project, uniq(needs.map(({ cluster }) => cluster)));
    return new Set((await project.caches.ports.kind.list(call)).filter(isOwn).map(({ device_id }) => device_id));
  });
  const groups = [];
  for (const [id, members] of Object.entries(groupBy(joining, ({ serverGroupId }) => serverGroupId ?? ''))) {
    const found = await unlessForbidden(reader.get(id, call));
    if (!found) continue;
    const own = found.members.length > 0 ? await ownServers() : new Set();
    groups.push({
      title: `server group ${JSON.stringify(found.name)}`,
      policy: found.policy || found.policies.join(),
      perHost: found.rules?.max_server_per_host ?? 1,
      machines: members.map(({ group }) => group),
      others: found.members.filter((server) => !own.has(server)).length,
    });
  }
  return groups;
}

function checkMembers(
  { title, machines, others }: ServerGroup,
  limit: number,
  project: string,
  where: Where,
  findings: Findings,
) {
  const size = sizeOf(machines);
  if (size + others <= limit) return;
  const subject = `quota of server group members in project ${project}: ${size} needed${withRollout(machines)}`;
  const smallerSurge = sumBy(machines, ({ replicas }) => replicas) + others <= limit ? 'lower maxSurge, ' : '';
  const advice = `${smallerSurge}split the machines over more groups, or have the quota raised`;
  if (size > limit) {
    findings.error(where, `${subject}, but the limit is ${limit} for ${title}; ${advice}`);
  } else {
    // Unless the cloud uses unified limits, Nova counts only the members that one user has created.
    findings.warning(
      where,
      `${subject}, but ${title} has ${others} other members, and the limit is ${limit}; ${advice}`,
    );
  }
}

function checkOneZone({ title, machines }: ServerGroup, findings: Findings): void {
  const [first, ...rest] = machines.filter(zoneOf);
  const other = first && rest.find((each) => zoneOf(each) !== zoneOf(first));
  if (!other?.zone || !first) return;
  const message = `${title} has the policy affinity, so its members share one hypervisor, but ${first.name} is in zone ${zoneOf(first)}`;
  findings.error(other.zone.where, `${message}; use one zone, or a group for each`);
}

/** The machines that name a zone have to fit into it, and all of them into the region. */
function checkHosts(group: ServerGroup, { counts, exact }: Hypervisors, findings: Findings): void {
  const { title, perHost, machines, others } = group;
  const scopes = [
    ...Object.entries(groupBy(machines.filter(zoneOf), zoneOf))
      .filter(([zone]) => counts.has(zone))
      .map(([zone, members]) => ({
        place: `zone ${zone}`,
        members,
        size: sizeOf(members),
        hosts: counts.get(zone) ?? 0,
      })),
    {
      place: 'the region',
      members: machines,
      size: sizeOf(machines) + others,
      hosts: Math.max(1, sum([...counts.values()])),
    },
  ];
  const short = scopes.find(({ size, hosts }) => size > hosts * perHost);
  const where = short && placeOf(short.members);
  if (!short || !where) return;
  const { place, members, size, hosts } = short;
  const needed = `${title} has the policy anti-affinity, so it needs ${Math.ceil(size / perHost)} hypervisors${withRollout(members)}`;
  const advice = `use fewer machines, ${withRollout(members) ? 'a lower maxSurge, ' : ''}or soft-anti-affinity`;
  // A member that belongs to somebody else may be on no host, as when it is shelved.
  const severity = sizeOf(members) > hosts * perHost ? 'error' : 'warning';
  if (exact) findings[severity](where, `${needed}, but ${place} has ${hosts}; ${advice}`);
  else
    findings.warning(
      where,
      `${needed}, and this project can see only ${hosts} in ${place}; ask the cloud's operator whether there are enough, or else ${advice}`,
    );
}
