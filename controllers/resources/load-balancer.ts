// What the cluster and its machines share about the API's load balancer.
import type { ClusterSpec } from '../../api/index.js';
import { describe } from '../../cloud/blockers.js';
import type { Parts } from '../../cloud/cache/load-balancer-parts.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import { formatMark, parseMark } from '../../cloud/ownership/mark.js';
import { UserError } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import type { Collection, Described } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { LoadBalancer, Member } from '../../openstack/octavia.js';
import type { Call } from '../../openstack/session.js';
import { failed, waitingForCloud, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';

export const BALANCER_SLOT = 'loadbalancer';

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

export function partsOn({ listeners, pools }: Parts, port: number) {
  const listener = listeners.find(({ protocol_port }) => protocol_port === port);
  return { listener, pool: pools.find(({ id }) => id === listener?.default_pool_id) };
}

/** People take a member out of service by disabling it, or by giving it the weight 0. We undo neither. */
export const isInService = ({ admin_state_up, weight }: Member) => admin_state_up !== false && weight !== 0;

/** What follows the name of a member that is not in service. */
export function whyOutOfService({ id, admin_state_up }: Member, poolId: string): string {
  const set = (option: string) => `run: openstack loadbalancer member set ${option} ${poolId} ${id}`;
  return admin_state_up === false
    ? `has been disabled; to enable it, ${set('--enable')}`
    : `has the weight 0; to send it traffic, ${set('--weight 1')}`;
}

export function awaitingBalancer(what: string): Result {
  return waitingForCloud('WaitingForLoadBalancer', `waiting for ${what}`, 'Octavia', POLL_MS);
}

export function balancerInError({ id }: LoadBalancer): UserError {
  return new UserError(
    'LoadBalancerError',
    `load balancer ${id} is in ERROR; ask the cloud's operator to fail it over, or delete it if the cluster has no machines yet`,
  );
}

/** Deletes a part so that it is created again. One that keeps going into ERROR is replaced only once a minute. */
export async function deletePartInError<R extends Described>(
  { context, project, call }: Scope,
  api: Collection<R>,
  noun: string,
  part: R,
): Promise<void> {
  const key = `${noun} ${part.name}`;
  if (project.shared.replacedParts.has(key)) {
    throw new UserError(
      noun === 'member' ? 'LoadBalancerMemberError' : 'LoadBalancerError',
      `${noun} ${part.name} is in ERROR again, though it has just been replaced; ask the cloud's operator to look at Octavia`,
    );
  }
  await api.remove(part.id, call);
  project.shared.replacedParts.add(key);
  context.event('Repaired', `The ${describe(noun, part)} was in ERROR; deleted it, to create it again`);
}

/** A load balancer that is to be looked at, and perhaps edited. */
export interface BalancerAccess {
  project: Project;
  id: string;
  call: Call;
  /** Why we may not edit it, going by what Octavia has just said of it. */
  whyNotOurs: (balancer: LoadBalancer) => Result | undefined;
  /** The result if it has been deleted. */
  whenGone?: Result;
}

/** Makes one change, and gives the wait for it. */
export type EditBalancer = (awaited: string, request: () => Promise<unknown>) => Promise<Result>;

export type BalancerWithParts = LoadBalancer & Parts;

type Work = (balancer: BalancerWithParts, edit: EditBalancer) => Promise<Result | undefined>;

export function ownBalancer({ project, call, owned }: Scope, { id }: LoadBalancer): BalancerAccess {
  // The step `loadBalancer` finds out in the next pass that it has gone.
  const whenGone = awaitingBalancer(`load balancer ${id}, which has been deleted`);
  return { project, id, call, whenGone, whyNotOurs: (balancer) => unlessMarked(balancer, owned.owner) };
}

/** An id in status proves nothing: it may have been copied, or have been left there by CAPO. */
export function unlessMarked({ id, description }: LoadBalancer, owner: string): Result | undefined {
  if (parseMark(description)?.owner === owner) return undefined;
  const mark = formatMark({ owner, slot: BALANCER_SLOT });
  const result = failed(
    'NotOurs',
    `load balancer ${id} does not have the cluster's mark, so it is left alone; if it is this cluster's, end its description with "${mark}"`,
  );
  return { ...result, ready: 'Unchanged' };
}

/**
 * As `withBalancer`, for a step that runs in every pass. `work` is first tried on what the cache has, with edits that do
 * nothing. Octavia is asked only if it wants one.
 */
export async function syncBalancer({ watches }: Scope, access: BalancerAccess, work: Work) {
  const { project, id, call } = access;
  const balancer = await watches.get(project.caches.loadBalancers, id, call, () =>
    project.loadBalancerParts.expire(id),
  );
  if (!balancer) return access.whenGone;
  if (isPending(balancer)) return awaitingChange(balancer);
  const wanted: string[] = [];
  const noEdit: EditBalancer = (awaited) => {
    wanted.push(awaited);
    return Promise.resolve(awaitingBalancer(awaited));
  };
  const result = await work({ ...balancer, ...(await project.loadBalancerParts.get(balancer, call)) }, noEdit);
  return wanted.length > 0 ? withBalancer(access, work) : result;
}

function awaitingChange({ id, provisioning_status }: LoadBalancer): Result {
  return awaitingBalancer(`load balancer ${id} to finish another change; it is ${provisioning_status}`);
}

/**
 * Every edit of a load balancer's parts goes through here, one pass at a time. Octavia takes one change at a time, and
 * answers 409 until that has finished, which is a wait and not an error.
 */
export async function withBalancer(access: BalancerAccess, work: Work): Promise<Result | undefined> {
  const locks = access.project.shared.loadBalancerLocks;
  const run = () => readAndEdit(access, work);
  const result = (locks.get(access.id) ?? Promise.resolve()).then(run, run);
  locks.set(access.id, result);
  try {
    return await result;
  } finally {
    if (locks.get(access.id) === result) locks.delete(access.id);
  }
}

async function readAndEdit({ project, id, call, whyNotOurs, whenGone }: BalancerAccess, work: Work) {
  const { loadBalancerParts, caches } = project;
  const withParts = async (balancer: LoadBalancer) => ({
    ...balancer,
    ...(await loadBalancerParts.read(balancer, call)),
  });
  try {
    const balancer = await caches.loadBalancers.read(id, call);
    if (!balancer) return whenGone;
    const refusal = whyNotOurs(balancer);
    if (refusal) {
      // The cluster must not go by this sight of it once the mark is back.
      caches.loadBalancers.expire(id);
      return await work(await withParts(balancer), () => Promise.resolve(refusal));
    }
    if (isPending(balancer)) return awaitingChange(balancer);
    return await work(await withParts(balancer), async (awaited, request) => {
      if (balancer.provisioning_status === 'ERROR') throw balancerInError(balancer);
      try {
        await request();
      } finally {
        caches.loadBalancers.expire(id);
        loadBalancerParts.forget(id);
      }
      return awaitingBalancer(awaited);
    });
  } catch (error) {
    if (isImmutable(error)) return awaitingBalancer(`load balancer ${id} to finish another change`);
    throw error;
  }
}

export function isImmutable(error: unknown): boolean {
  return error instanceof OpenStackError && error.status === 409 && /immutable|PENDING/.test(error.message);
}
