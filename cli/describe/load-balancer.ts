// A load balancer's listeners, pools, health monitors and members, and which of them are missing.
import type { OpenStackMachine } from '../../api/index.js';
import type { Parts } from '../../cloud/cache/load-balancer-parts.js';
import { isSameAddress } from '../../cloud/ip.js';
import type { ClusterNames } from '../../cloud/names.js';
import type { Project } from '../../cloud/project.js';
import { isInService, whyOutOfService } from '../../controllers/resources/load-balancer.js';
import { hasLeftPools } from '../../controllers/machine/early-removal.js';
import type { Listener, LoadBalancer, Member, Monitor } from '../../openstack/octavia.js';
import { call } from '../shared/session.js';
import { shouldBeComplete } from './expected.js';
import {
  asWarning,
  disabled,
  inError,
  MANAGER_REPAIRS,
  markIfDisabled,
  missing,
  nodeOf,
  unhealthy,
  withoutProblems,
  type Node,
} from './node.js';

export interface ExpectedListeners {
  /** None while the cluster is still being built. */
  ports: number[];
  controlPlane: OpenStackMachine[];
  names: ClusterNames;
}

type Part = { id: string; provisioning_status: string };

const exists = <T extends Part>(part: T | undefined): part is T =>
  part !== undefined && part.provisioning_status !== 'DELETED';

export async function checkBalancer(
  { loadBalancerParts }: Project,
  node: Node,
  balancer: LoadBalancer,
  expected: ExpectedListeners,
): Promise<Node> {
  const parts = await loadBalancerParts.read(balancer, call);
  const listeners = parts.listeners.filter(exists);
  const present = listeners.map((listener) => {
    const isOurs = expected.ports.includes(listener.protocol_port);
    const child = listenerNode(parts, listener, expected, isOurs);
    return isOurs ? child : withoutProblems(child);
  });
  const absent = expected.ports
    .filter((port) => !listeners.some(({ protocol_port }) => protocol_port === port))
    .map((port) => missing({ kind: 'listener', name: `port ${port}` }, MANAGER_REPAIRS, 'the load balancer'));
  return checkPart({ ...node, children: [...present, ...absent] }, balancer, `set --enable ${balancer.id}`);
}

/** `enable` follows `openstack loadbalancer`. */
function checkPart(node: Node, part: Part, enable: string): Node {
  const checked = markIfDisabled(node, part, `loadbalancer ${enable}`);
  if (part.provisioning_status !== 'ERROR') return checked;
  return inError(checked, "ask the cloud's operator to fail the load balancer over");
}

function listenerNode({ pools }: Parts, listener: Listener, expected: ExpectedListeners, isOurs: boolean): Node {
  const { id, protocol_port: port, default_pool_id: poolId } = listener;
  const name = `port ${port}`;
  const partNode = (kind: string, part: Part, command: string) =>
    checkPart(nodeOf(kind, name, part), part, `${command} set --enable ${part.id}`);
  const absent = (kind: string) => (isOurs ? [missing({ kind, name }, MANAGER_REPAIRS, `listener ${id}`)] : []);
  const node = partNode('listener', listener, 'listener');

  const pool = pools.find((each) => each.id === poolId);
  if (!exists(pool)) return { ...node, children: absent('pool') };
  const { members, monitor } = pool;
  const monitors = exists(monitor)
    ? [withProbe(partNode('health monitor', monitor, 'healthmonitor'), monitor)]
    : absent('health monitor');
  let poolNode = partNode('pool', pool, 'pool');
  // Octavia says ERROR when all members fail their checks, and DEGRADED when some do.
  if (poolNode.health === 'ERROR')
    poolNode = unhealthy(poolNode, 'has no member that passes its health check; check the control plane machines');
  const memberNodes = membersOf(members.filter(exists), { port, poolId, isOurs }, expected);
  return { ...node, children: [...memberNodes, poolNode, ...monitors.map(asWarning)] };
}

const withProbe = (node: Node, { type }: Monitor): Node =>
  type === 'TCP' ? node : { ...node, name: `${node.name} (${type})` };

function membersOf(
  members: Member[],
  { port, poolId, isOurs }: { port: number; poolId: string; isOurs: boolean },
  { controlPlane, names }: ExpectedListeners,
): Node[] {
  const addressesOf = ({ status }: OpenStackMachine) =>
    status?.addresses?.flatMap(({ type, address }) => (type === 'InternalIP' ? address : [])) ?? [];
  // Somebody may have added the machine under a name of their own.
  const leadsTo = (member: Member, machine: OpenStackMachine) =>
    member.name === names.member(port, machine.metadata.name) ||
    (member.protocol_port === port && addressesOf(machine).some((each) => isSameAddress(each, member.address)));

  const present = members.map((member) => {
    const machine = controlPlane.find((each) => leadsTo(member, each));
    const plain = { ...nodeOf('member', member.address, member), machine: machine?.metadata.name };
    if (!machine || !shouldBeComplete(machine)) return plain;
    const node = isInService(member) ? plain : disabled(plain, whyOutOfService(member, poolId));
    if (member.provisioning_status === 'ERROR') return inError(node, MANAGER_REPAIRS);
    if (node.health !== 'ERROR') return node;
    return asWarning(unhealthy(node, `fails its health check; check that the machine answers on port ${port}`));
  });
  const absent = controlPlane
    .filter((machine) => isOurs && shouldBeComplete(machine) && !hasLeftPools(machine))
    .filter((machine) => !present.some((node) => node.machine === machine.metadata.name))
    .map((machine) => ({ kind: 'member', name: addressesOf(machine)[0] ?? '', machine: machine.metadata.name }))
    .map((node) => missing(node, MANAGER_REPAIRS, `the pool of port ${port}`));
  return [...present, ...absent];
}
