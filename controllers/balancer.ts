// What the cluster and its machines share about the API's load balancer.
import type { ClusterSpec } from '../api/index.js';
import { isPending } from '../cloud/kinds.js';
import { Problem } from '../cloud/problem.js';
import type { Project } from '../cloud/project.js';
import { OpenStackError } from '../openstack/errors.js';
import type { LoadBalancer } from '../openstack/octavia.js';
import type { Call } from '../openstack/session.js';
import { waiting, type Outcome } from './reconcile/outcome.js';

const DEFAULT_API_PORT = 6443;
const POLL_MS = 1000;

export function loadBalancerSpec({ apiServer }: ClusterSpec) {
  return apiServer?.managedLoadBalancer?.enabled ? apiServer.managedLoadBalancer : undefined;
}

export function apiPortOf({ controlPlaneEndpoint, apiServer }: ClusterSpec): number {
  return [controlPlaneEndpoint?.port, apiServer?.port].find(Boolean) ?? DEFAULT_API_PORT;
}

export function balancedPorts(spec: ClusterSpec): number[] {
  return [...new Set([apiPortOf(spec), ...(loadBalancerSpec(spec)?.additionalPorts ?? [])])];
}

export function awaitingBalancer(what: string): Outcome {
  return waiting('WaitingForLoadBalancer', `waiting for ${what}`, POLL_MS);
}

export function balancerInError({ id }: LoadBalancer): Problem {
  return new Problem(
    'LoadBalancerError',
    `load balancer ${id} is in ERROR; ask the cloud's operator to fail it over, or delete it if the cluster has no machines yet`,
  );
}

/** Octavia takes one change at a time, and answers 409 until that has finished. Both are waits. */
export async function withBalancer(
  project: Project,
  id: string,
  call: Call,
  work: (balancer: LoadBalancer) => Promise<Outcome | undefined>,
  whenGone?: Outcome,
): Promise<Outcome | undefined> {
  const busy = awaitingBalancer(`load balancer ${id} to finish another change`);
  if (project.busyBalancers.has(id)) return busy;
  project.busyBalancers.add(id);
  try {
    const balancer = await project.inventories.loadBalancers.read(id, call);
    if (!balancer) return whenGone;
    return isPending(balancer) ? busy : await work(balancer);
  } catch (error) {
    if (isImmutable(error)) return busy;
    throw error;
  } finally {
    project.busyBalancers.delete(id);
  }
}

export function isImmutable(error: unknown): boolean {
  return error instanceof OpenStackError && error.status === 409 && /immutable|PENDING/.test(error.message);
}
