// Brings edits of `spec.securityGroups` to the ports. A record of the groups that came from that list tells them from
// those that others have added, such as the cloud controller's. The record is a stored format.
import type { z } from 'zod';
import type { OpenStackMachine, PortSpec } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { appliedGroups } from '../../api/schema/machine-status.js';
import { describe } from '../../cloud/blockers.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { digest } from '../../cloud/ownership/mark.js';
import type { Port } from '../../openstack/neutron.js';
import { parseJson } from '../../runtime/json.js';
import { sameJson } from '../../runtime/status.js';
import { groupIdsOf, managedGroupOf } from '../resources/server/port-request.js';
import { findPorts } from '../resources/server/ports.js';
import { portSpecsOf } from '../resources/server/spec.js';
import type { MachineScope } from './scope.js';

const GROUPS_ANNOTATION = `${GROUP}/security-groups`;

type Applied = z.infer<typeof appliedGroups>;

const hashOf = (refs: object[] = []) => digest(JSON.stringify(refs), 10);
const NONE: Applied = { specHash: hashOf() };

/** The annotation survives a move, and the status survives `kubectl replace`. */
function recordOf({ status, metadata }: OpenStackMachine): Applied | undefined {
  const annotation = metadata.annotations?.[GROUPS_ANNOTATION] ?? '';
  return status?.securityGroups ?? appliedGroups.safeParse(parseJson(annotation)).data;
}

async function store({ context }: MachineScope, record: Applied): Promise<void> {
  context.status.securityGroups = record;
  // Most machines name no groups, and that costs them no write.
  const text = sameJson(record, NONE) ? undefined : JSON.stringify({ specHash: record.specHash, ids: record.ids });
  if (context.object.metadata.annotations?.[GROUPS_ANNOTATION] === text) return;
  // The status wins, so it must not be left behind the annotation.
  if (context.object.status?.securityGroups) await context.saveStatus();
  await context.patch({ metadata: { annotations: { [GROUPS_ANNOTATION]: text ?? null } } });
}

/** Call until the machine has booted, before its ports are created. A failed look-up is left for their request to report. */
export async function recordGroupsOfNewPorts(scope: MachineScope): Promise<void> {
  await applyEdits(scope, recordOf(scope.context.object) ?? NONE, new Resolver());
}

export async function syncGroupEdits(scope: MachineScope): Promise<undefined> {
  const { context } = scope;
  const resolver = new Resolver();
  await applyEdits(scope, context.status.securityGroups ?? recordOf(context.object), resolver);
  if (resolver.failures.length > 0 && (await findPorts(scope, scope.serverSpec)).some(isSecured))
    resolver.throwFirstError();
}

const isSecured = (port: Port | undefined): port is Port => port !== undefined && port.port_security_enabled !== false;

/** Without a record, the ports come from CAPO or an earlier release, where the list could not be edited. */
async function applyEdits(scope: MachineScope, record: Applied | undefined, resolver: Resolver): Promise<void> {
  const { project, serverSpec } = scope;
  const refs = serverSpec.spec.securityGroups;
  const specHash = hashOf(refs);
  if (record?.specHash === specHash) return store(scope, record);
  const wanted = await groupIdsOf(resolver, project.references, refs);
  if (resolver.failures.some(({ severity }) => severity === 'error')) return;

  const ports = await findPorts(scope, serverSpec);
  if (record && ports.some(isSecured)) {
    const before = record.ids ?? [];
    await store(scope, { ids: [...new Set([...before, ...wanted])] });
    for (const [index, spec] of portSpecsOf(serverSpec.spec).entries()) {
      const port = ports[index];
      try {
        if (isSecured(port)) await editPort(scope, port, spec, { before, wanted });
      } catch (error) {
        throw resolver.explain(error);
      }
    }
  }
  await store(scope, { specHash, ids: wanted.length > 0 ? wanted : undefined });
}

/** Neutron replaces the whole list, so the port is read again just before. */
async function editPort(
  scope: MachineScope,
  { id }: Port,
  spec: PortSpec,
  groups: { before: string[]; wanted: string[] },
) {
  const { context, project, call } = scope;
  const dropped = groups.before.filter((each) => !groups.wanted.includes(each));
  const needed = [...groups.wanted, ...(dropped.length > 0 ? await otherGroupsOf(scope, spec, groups.wanted) : [])];
  const port = await project.caches.ports.read(id, call);
  if (!port) return;
  const removed = port.security_groups.filter((each) => dropped.includes(each) && !needed.includes(each));
  const added = [...new Set(needed)].filter((each) => !port.security_groups.includes(each));
  if (removed.length + added.length === 0) return;
  const security_groups = [...port.security_groups.filter((each) => !removed.includes(each)), ...added];
  project.caches.ports.put(await project.api.neutron.ports.update(id, { security_groups }, call));
  const changes = Object.entries({ added, removed }).filter(([, ids]) => ids.length > 0);
  const summary = changes.map(([verb, ids]) => `${verb} ${ids.join(', ')}`).join('; ');
  context.event('Updated', `Changed the security groups of ${describe('port', port)}: ${summary}`);
}

/** What a new port would get besides the machine's groups. Neutron gives one that names none the project's default group. */
async function otherGroupsOf({ project, serverSpec }: MachineScope, spec: PortSpec, ofMachine: string[]) {
  const managed = managedGroupOf(project, serverSpec, spec);
  if (managed) return [managed.id];
  const fallback = ofMachine.length > 0 ? [] : [{ filter: { name: 'default', projectID: project.id } }];
  const resolver = new Resolver();
  const ids = await groupIdsOf(
    resolver,
    project.references,
    spec.securityGroups?.length ? spec.securityGroups : fallback,
  );
  resolver.throwFirstError();
  return ids;
}
