// The security groups of a running server's ports. Groups that others have added, such as the cloud controller's, stay.
import type { PortSpec, SecurityGroupRef } from '../../../api/index.js';
import { describe } from '../../../cloud/blockers.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { canonicalUuid } from '../../../cloud/uuid.js';
import type { Port } from '../../../openstack/neutron.js';
import { done, needsAction, type Result } from '../../framework/result.js';
import { isSecuredByDefault, managedGroupOf } from './port-request.js';
import { portsInUse } from './ports.js';
import { portSpecsOf, type ServerScope } from './spec.js';

/** Puts the managed group back on a port that lacks it, and names a group from the spec that a port lacks. */
export async function syncPortGroups(scope: ServerScope): Promise<Result | undefined> {
  const { project, serverSpec } = scope;
  const specs = portSpecsOf(serverSpec.spec);
  let result;
  for (const [index, port] of (await portsInUse(scope)).entries()) {
    const spec = specs[index] ?? {};
    const managed = managedGroupOf(project, serverSpec, spec);
    const refs = [...(spec.securityGroups ?? []), ...(serverSpec.spec.securityGroups ?? [])];
    if (!port || (!managed && refs.length === 0)) continue;
    if (port.port_security_enabled === false) {
      if (await shouldBeSecured(scope, spec, port)) return portSecurityOff(port);
      continue;
    }
    if (managed && !port.security_groups.includes(managed.id)) {
      if (scope.replacementPorts?.has(index)) return groupRemoved(port, managed.id);
      await addGroup(scope, port, managed);
    }
    for (const ref of refs) {
      const missing = await missingGroup(scope, port, ref);
      if (missing) return groupRemoved(port, missing);
    }
    result = done;
  }
  return result;
}

async function shouldBeSecured({ project, serverSpec }: ServerScope, spec: PortSpec, port: Port): Promise<boolean> {
  return spec.enablePortSecurity ?? isSecuredByDefault(project, serverSpec.cluster, port.network_id);
}

/** Neutron replaces the whole list, so the port is read again just before. */
async function addGroup({ context, project, call }: ServerScope, { id }: Port, group: { id: string; name: string }) {
  const port = await project.caches.ports.read(id, call);
  if (!port || port.security_groups.includes(group.id)) return;
  const body = { security_groups: [...port.security_groups, group.id] };
  project.caches.ports.put(await project.api.neutron.ports.update(id, body, call));
  context.event('Repaired', `${describe('Port', port)} lacked ${describe('security group', group)}; added it`);
}

/** A filter may have come to match more groups than it did when the port was created, so any one of them will do. */
async function missingGroup({ project }: ServerScope, port: Port, ref: SecurityGroupRef): Promise<string | undefined> {
  const groups = ref.id
    ? [{ id: canonicalUuid(ref.id) }]
    : await unlessForbidden(project.references.securityGroups(ref));
  return groups?.some(({ id }) => port.security_groups.includes(id)) ? undefined : groups?.[0]?.id;
}

function portSecurityOff(port: Port): Result {
  return needsAction(
    'ResourceChanged',
    `${describe('port', port)} has had its port security turned off, so no security group protects it; to turn it on, run: openstack port set --enable-port-security ${port.id}`,
  );
}

function groupRemoved(port: Port, groupId: string): Result {
  return needsAction(
    'ResourceDetached',
    `${describe('port', port)} lacks security group ${groupId}; ${howToAddGroup(port, groupId)}`,
  );
}

export function howToAddGroup(port: Port, groupId: string): string {
  return `to add it, run: openstack port set --security-group ${groupId} ${port.id}`;
}
