import type { ClusterSpec, OpenStackMachine } from '../../api/index.js';
import { slotPart } from '../../cloud/ownership/mark.js';
import { isControlPlane } from '../kubernetes/informers.js';
import { DEPLOYMENT_LABEL } from '../kubernetes/other-kinds.js';
import { done, type Result } from '../framework/result.js';
import { desiredServerGroup } from './desired-resources.js';
import { machinesOf, type ClusterScope } from './scope.js';

const slotOf = (name: string) => ['servergroup', ...name.split('/').map(slotPart)].join('.');

/** The managed group that a machine belongs in. Its own `serverGroup` wins. */
export function wantedGroupOf(spec: ClusterSpec, machine: OpenStackMachine) {
  const deployment = machine.metadata.labels?.[DEPLOYMENT_LABEL];
  return machine.spec.serverGroup
    ? undefined
    : desiredServerGroup(spec, { isControlPlane: isControlPlane(machine), deployment });
}

export async function reconcileServerGroups(scope: ClusterScope): Promise<Result | undefined> {
  const { context, resources, project, names, call } = scope;
  const { spec } = context.object;
  if (!spec.managedServerGroups) return undefined;
  const { serverGroups } = project.caches;
  const wanted = new Map(
    machinesOf(scope)
      .flatMap((machine) => wantedGroupOf(spec, machine) ?? [])
      .map((group) => [group.name, group]),
  );

  const published = context.object.status?.serverGroups ?? [];
  const groups = new Map(published.filter(({ name }) => wanted.has(name)).map((group) => [group.name, group]));
  try {
    for (const { name, policy } of wanted.values()) {
      const { id } = await resources.ensure(serverGroups, slotOf(name), {
        body: () => ({ name: names.serverGroup(name), policy }),
      });
      groups.set(name, { name, policy, id });
    }
  } finally {
    context.status.serverGroups =
      groups.size > 0 ? [...groups.values()].sort((a, b) => (a.name < b.name ? -1 : 1)) : undefined;
  }

  // A group leaves the status a pass before it is deleted, so that no new machine can be about to join it. And only an
  // empty one goes: after a move its machines may have yet to arrive.
  const inUse = new Set([...wanted.keys(), ...published.map(({ name }) => name)].map(slotOf));
  for (const [slot, { id }] of await resources.findAll(serverGroups, (slot) => !inUse.has(slot))) {
    if (!(await serverGroups.read(id, call))?.members.length)
      await resources.deleteAndForget(serverGroups, (each) => each === slot);
  }
  return published.some(({ name }) => !wanted.has(name)) ? { ...done, requeueAfterMs: 0 } : done;
}
