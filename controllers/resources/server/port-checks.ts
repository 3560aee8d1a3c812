// Whether a server still has its ports and trunks. None is made again: the guest would not take it up by itself.
import type { MachineStatus, PortSpec } from '../../../api/index.js';
import { describe } from '../../../cloud/blockers.js';
import { isSameAddress } from '../../../cloud/ip.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import { portName } from '../../../cloud/names.js';
import type { Project } from '../../../cloud/project.js';
import type { Port, Trunk } from '../../../openstack/neutron.js';
import { done, needsAction, type Result } from '../../framework/result.js';
import { confirmed, disabledOrInError } from '../damage.js';
import { networkOf } from './port-request.js';
import { findPorts, portsInUse } from './ports.js';
import { hasTrunk, howToReplace, portSpecsOf, type ServerPlace, type ServerScope } from './spec.js';

/** Nothing tells us of a port or a trunk that somebody creates in place of ours. */
const RECHECK_MS = 60_000;

export async function checkPorts(
  scope: ServerScope,
  serverId: string,
  { resolved }: Pick<MachineStatus, 'resolved'>,
): Promise<Result> {
  const { project, serverSpec, call } = scope;
  const specs = portSpecsOf(serverSpec.spec);
  for (const [index, known] of (await findPorts(scope, serverSpec)).entries()) {
    const spec = specs[index] ?? {};
    const address = resolved?.ports?.find(({ name }) => name === known?.name)?.fixedIPs?.[0]?.ipAddress;
    const check = (port?: Port) =>
      port ? faultOfPort(scope, port, spec, { serverId, address }) : portDeleted(scope, spec, index);
    const fault = known ? await confirmed(project.caches.ports, known, call, check) : check();
    if (!fault) continue;
    const isLost = fault.reason === 'ResourceDeleted' || fault.reason === 'ResourceDetached';
    if (!isLost || serverSpec.role === 'bastion') return fault;
    const replacement = await findReplacement(scope, serverId, spec);
    if (!replacement) return { ...fault, requeueAfterMs: RECHECK_MS };
    (scope.replacementPorts ??= new Map()).set(index, replacement);
  }
  return done;
}

function portDeleted(scope: ServerScope, spec: PortSpec, index: number): Result {
  const { name, slots, role } = scope.serverSpec;
  const id = scope.owned.idOf(slots.port(index));
  const orAttach = role === 'bastion' ? '' : ', or attach another port on that network';
  return needsAction(
    'ResourceDeleted',
    `port ${portName(name, index, spec.nameSuffix)}${id ? ` (${id})` : ''} has been deleted, so server ${name} has lost that network; ${howToReplace(scope)}${orAttach}`,
  );
}

function faultOfPort(
  scope: ServerScope,
  port: Port,
  spec: PortSpec,
  { serverId, address }: { serverId: string; address: string | undefined },
): Result | undefined {
  const subject = describe('port', port);
  if (port.device_id !== serverId) {
    return needsAction(
      'ResourceDetached',
      `${subject} has been detached from server ${serverId}; to attach it, run: openstack server add port ${serverId} ${port.id}`,
    );
  }
  if (address && !port.fixed_ips.some(({ ip_address }) => isSameAddress(ip_address, address))) {
    return needsAction(
      'ResourceChanged',
      `${subject} no longer has the server's address ${address}; ${howToReplace(scope)}, or run: openstack port set --fixed-ip ip-address=${address} ${port.id}`,
    );
  }
  return disabledOrInError('port', spec.adminStateUp === false ? { ...port, admin_state_up: true } : port);
}

/** Gives the test for a port that may take a lost one's place: somebody has given it to the server, on the same network. */
export async function replacementTest(project: Project, place: ServerPlace, serverId: string, spec: PortSpec) {
  const { networkId } = await networkOf(new Resolver(), project, place, spec);
  return (port: Port) => port.device_id === serverId && port.network_id === networkId;
}

async function findReplacement(scope: ServerScope, serverId: string, spec: PortSpec): Promise<Port | undefined> {
  const { project, serverSpec, owned, watches, call } = scope;
  const mayReplace = await replacementTest(project, serverSpec, serverId, spec);
  const matches = (port: Port) => mayReplace(port) && !owned.hasId(port.id);
  const search = () => project.api.neutron.ports.list({ device_id: serverId }, call);
  return watches.find(project.caches.ports, matches, search, call);
}

export async function checkTrunks(scope: ServerScope): Promise<Result | undefined> {
  const { resources, project, serverSpec, watches, call } = scope;
  const { trunks } = project.caches;
  const specs = portSpecsOf(serverSpec.spec);
  let result;
  for (const [index, port] of (await portsInUse(scope)).entries()) {
    if (!port || !hasTrunk(serverSpec.spec, specs[index] ?? {})) continue;
    const search = () => project.api.neutron.trunks.list({ port_id: port.id }, call);
    const isOnPort = ({ port_id }: Trunk) => port_id === port.id;
    const ours = await resources.find(trunks, serverSpec.slots.trunk(index));
    const trunk = ours && isOnPort(ours) ? ours : await watches.find(trunks, isOnPort, search, call);
    if (!trunk) {
      const message = `the trunk of ${describe('port', port)} has been deleted; ${howToReplace(scope)}, or run: openstack network trunk create --parent-port ${port.id} ${port.id}`;
      return needsAction('ResourceDeleted', message, RECHECK_MS);
    }
    const fault = disabledOrInError('trunk', trunk, 'network trunk');
    if (fault) return fault;
    result = done;
  }
  return result;
}
