import type { ClusterSpec, OpenStackMachine } from '../../api/index.js';
import { slotPart } from '../../cloud/ownership/mark.js';
import { ofKind } from '../../cloud/ownership/resource-finder.js';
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
  const { context, resources, owned, project, names } = scope;
  const { spec, status } = context.object;
  const { serverGroups } = project.caches;
  if (!spec.managedServerGroups && !status?.serverGroups && !owned.hasAny(ofKind(serverGroups))) return undefined;
  const wanted = new Map(
    machinesOf(scope)
      .flatMap((machine) => wantedGroupOf(spec, machine) ?? [])
      .map((group) => [group.name, group]),
  );

  const published = status?.serverGroups ?? [];
  const groups = new Map(published.filter(({ name }) => wanted.has(name)).map((group) => [group.name, group]));
  try {
    for (const { name, policy } of wanted.values()) {
      const slot = slotOf(name);
      // The setting was removed, and added again with another policy. Nova cannot change the policy of a group.
      if ((await resources.find(serverGroups, slot))?.policies.includes(policy) === false)
        await resources.deleteAndForget(serverGroups, (each) => each === slot);
      const { id } = await resources.ensure(serverGroups, slot, {
        body: () => ({ name: names.serverGroup(name), policy }),
      });
      groups.set(name, { name, policy, id });
    }
  } finally {
    context.status.serverGroups =
      groups.size > 0 ? [...groups.values()].sort((a, b) => (a.name < b.name ? -1 : 1)) : undefined;
  }

  // A group leaves the status a pass before it is deleted, so that no new machine can be about to join it.
  await deleteEmptyGroups(scope, [...wanted.keys(), ...published.map(({ name }) => name)]);
  return published.some(({ name }) => !wanted.has(name)) ? { ...done, requeueAfterMs: 0 } : done;
}

/** A group with members stays: its policy still holds when they migrate, and after a move their machines may come later. */
async function deleteEmptyGroups(scope: ClusterScope, namesInUse: string[]): Promise<void> {
  const { resources, project, call } = scope;
  const { serverGroups } = project.caches;
  const kept = new Set(namesInUse.map(slotOf));
  const isUnused = (slot: string) => !kept.has(slot);
  const joined = new Set(machinesOf(scope).map(({ status }) => status?.resolved?.serverGroupID));
  for (const [slot, { id, members }] of await resources.findAll(serverGroups, isUnused)) {
    const isKnownToHaveMembers = members.length > 0 && joined.has(id);
    if (isKnownToHaveMembers || (await serverGroups.read(id, call))?.members.length) kept.add(slot);
  }
  await resources.deleteAndForget(serverGroups, isUnused);
}
