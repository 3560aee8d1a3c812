// One row of the tree, and what can be wrong with it.
import { stateOf } from '../shared/marked.js';

export interface Problem {
  reason: 'ResourceDeleted' | 'ResourceDetached' | 'ResourceDisabled' | 'ResourceInError' | 'ResourceUnhealthy';
  message: string;
  /** Otherwise it is a warning. */
  blocking: boolean;
}

export interface Node {
  kind: string;
  name: string;
  id?: string;
  state: string;
  /** DETACHED or DISABLED, or else Octavia's operating status. */
  health?: string;
  /** The machine behind a load balancer's member. */
  machine?: string;
  problem?: Problem;
  children: Node[];
}

export const MISSING = 'MISSING';
export const DETACHED = 'DETACHED';
export const DISABLED = 'DISABLED';
export const NOT_OURS = 'not ours';
/** The state of a resource when the cloud could not be asked. */
export const UNSEEN = '?';

export const MANAGER_REPAIRS = 'the manager puts that right, so check that it runs and that the cluster is not paused';
export const REPLACE_CLUSTER = 'it is not made again once the cluster has machines, so replace the cluster';
export const ASK_OPERATOR = "if this lasts, ask the cloud's operator";

const NAMED_BY_PORT = new Set(['listener', 'pool', 'health monitor']);

export function nodeOf(kind: string, name: string, resource: { id: string }): Node {
  const operating = 'operating_status' in resource ? resource.operating_status : undefined;
  const health = typeof operating === 'string' && operating !== '' ? operating : undefined;
  return { kind, name, id: resource.id, state: stateOf(resource), health, children: [] };
}

/** `what` follows the resource's name. The first problem stays, since later ones tend to follow from it. */
function withProblem(node: Node, reason: Problem['reason'], what: string): Node {
  const { kind, name, machine, id } = node;
  const subject = [kind, NAMED_BY_PORT.has(kind) && 'on', name, machine && `of ${machine}`, id && `(${id})`]
    .filter(Boolean)
    .join(' ');
  return { ...node, problem: node.problem ?? { reason, message: `${subject} ${what}`, blocking: true } };
}

export function missing(node: Pick<Node, 'kind' | 'name' | 'id' | 'machine'>, advice: string, from?: string): Node {
  const what = `is missing${from ? ` from ${from}` : ''}; ${advice}`;
  return withProblem({ ...node, state: MISSING, children: [] }, 'ResourceDeleted', what);
}

export function detached(node: Node, from: string, advice: string): Node {
  return withProblem({ ...node, health: DETACHED }, 'ResourceDetached', `is not attached to ${from}; ${advice}`);
}

export function unhealthy(node: Node, what: string): Node {
  return withProblem(node, 'ResourceUnhealthy', what);
}

export function inError(node: Node, advice: string): Node {
  return withProblem(node, 'ResourceInError', `is in ${node.state}; ${advice}`);
}

const isDisabled = (resource: object) => 'admin_state_up' in resource && resource.admin_state_up === false;

/** `command` is what follows `openstack` in the command that enables it. */
export function markIfDisabled(node: Node, resource: object, command: string): Node {
  return isDisabled(resource) ? disabled(node, `is disabled; run: openstack ${command}`) : node;
}

export function disabled(node: Node, what: string): Node {
  return withProblem({ ...node, health: DISABLED }, 'ResourceDisabled', what);
}

/** For what the cluster works without. */
export function asWarning({ problem, children, ...node }: Node): Node {
  return { ...node, problem: problem && { ...problem, blocking: false }, children: children.map(asWarning) };
}

/** For what is being built or deleted, where a missing resource is no fault. */
export function withoutProblems({ problem, children, ...node }: Node): Node {
  return { ...node, children: children.map(withoutProblems) };
}

export function flatten(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...flatten(node.children)]);
}
