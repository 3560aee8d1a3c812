// What the two ways of getting control plane machines off a shared hypervisor have in common: replacement and migration.
// A project cannot count the cloud's free hosts, so each way stops after a few attempts that gain none.
import { z } from 'zod';
import { conditionOf } from '../../api/validation/evidence.js';
import { SMALLEST_REDUNDANT_CONTROL_PLANE } from '../../cloud/spread.js';
import { parseJson } from '../../runtime/json.js';
import type { KubeObject } from '../../runtime/objects.js';
import { CLOUD_REACHABLE } from '../framework/conditions.js';
import { isDeleting } from '../kubernetes/metadata.js';
import type { Cluster } from '../kubernetes/other-kinds.js';
import type { ControlPlaneMachine } from './machine-health.js';

export const MOST_ATTEMPTS = 3;

/** An annotation of the OpenStackCluster, so that it survives a move and a person can remove it. A stored format. */
const attemptsSchema = z.object({
  /** How many machines the control plane had at the first attempt, and on how many hosts. */
  machines: z.number(),
  hosts: z.number(),
  /** The Machines that were chosen, in order. */
  tried: z.array(z.string()),
  /** When the last one was, and which host it had. */
  last: z.object({ at: z.number(), hostId: z.string() }).optional(),
});
export type Attempts = z.infer<typeof attemptsSchema>;

export interface ControlPlane {
  machines: ControlPlaneMachine[];
  /** Those that share a hypervisor: first the fullest host's, and on each host the newest first. */
  sharing: ControlPlaneMachine[];
  /** The attempts so far that have gained no host. */
  attempts: Attempts;
  /** How many machines there should be, as far as is known. */
  desired: number | undefined;
}

export function findSharedHosts(
  machines: ControlPlaneMachine[],
  cluster: Cluster | undefined,
  { metadata }: KubeObject,
  annotation: string,
): ControlPlane {
  const placed = machines.filter(({ hostId, health }) => hostId && health !== 'deleting');
  const crowdOf = ({ hostId }: ControlPlaneMachine) => placed.filter((each) => each.hostId === hostId).length;
  const ageOf = ({ machine, name }: ControlPlaneMachine) => `${machine.metadata.creationTimestamp ?? ''} ${name}`;
  const sharing = placed
    .filter((each) => crowdOf(each) > 1)
    .sort((a, b) => crowdOf(b) - crowdOf(a) || (ageOf(a) > ageOf(b) ? -1 : 1));
  const hosts = new Set(placed.map(({ hostId }) => hostId)).size;

  const stored = attemptsSchema.safeParse(parseJson(metadata.annotations?.[annotation] ?? '')).data;
  const desired = cluster?.status?.controlPlane?.desiredReplicas;
  // Half way through a replacement no host is shared either, but a machine is missing.
  const isSpread = sharing.length === 0 && placed.length >= (desired ?? stored?.machines ?? 0);
  const stillCounts = stored && hosts <= stored.hosts && !isSpread;
  const attempts = stillCounts ? stored : { machines: machines.length, hosts, tried: [] };
  return { machines, sharing, attempts, desired };
}

/** The annotation's value. There is none until something has been tried. */
export const formatAttempts = (attempts: Attempts) =>
  attempts.tried.length > 0 ? JSON.stringify(attempts) : undefined;

export const isTooSmall = ({ machines, desired }: ControlPlane) =>
  (desired ?? machines.length) < SMALLEST_REDUNDANT_CONTROL_PLANE;

/** Why no machine may be moved now, if none may. */
export function whyUnsettled({ machines, attempts, desired }: ControlPlane): string | undefined {
  for (const { name, machine, infrastructure, health, state } of machines) {
    if (isDeleting(machine)) return `${name} is being deleted`;
    if (health === 'new') return `${name} is being created`;
    if (health !== 'running' || !infrastructure) return `${name} is ${state ?? 'UNKNOWN'}`;
    if (conditionOf(infrastructure, CLOUD_REACHABLE)?.status !== 'True')
      return `the manager cannot see the server of ${name}`;
  }
  const isComplete = desired === undefined ? machines.length >= attempts.machines : machines.length === desired;
  return isComplete
    ? undefined
    : `the control plane has ${machines.length} machines, and should have ${desired ?? attempts.machines}`;
}

export function howToTryAgain({ metadata }: KubeObject, annotation: string): string {
  return `once it has more, run: kubectl annotate openstackcluster -n ${metadata.namespace ?? ''} ${metadata.name} ${annotation}-`;
}
