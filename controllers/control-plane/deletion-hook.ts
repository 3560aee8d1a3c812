// Cluster API stops a deleted machine's etcd, and so its API server, only once the Machine has no pre-terminate hook left.
// Ours holds that up until the machine has left the load balancer.
import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Dependencies } from '../framework/dependencies.js';
import { clusterOf } from '../kubernetes/informers.js';
import { hasAnnotation, isDeleting } from '../kubernetes/metadata.js';
import { machines, MEMBER_HOOK_ANNOTATION, type Machine } from '../kubernetes/other-kinds.js';
import { isReadyToStop } from '../machine/early-removal.js';
import { loadBalancerSpec } from '../resources/load-balancer.js';

/** Long enough for a new member to pass its first health checks. */
const LONGEST_HOLD_MINUTES = 3;

interface Subject {
  machine: Machine;
  infrastructure: OpenStackMachine | undefined;
  cluster: OpenStackCluster;
}

export class DeletionHooks {
  /** By the Machine's uid: when we first saw its hook hold up its deletion. The API server's clock may differ from ours. */
  readonly #heldSince = new Map<string, number>();

  constructor(private readonly deps: Dependencies) {
    deps.informers.machines.onChange((before, after) => {
      if (before && !after) this.#heldSince.delete(before.metadata.uid);
    });
  }

  /** Adds or removes a Machine's hook. Returns how much longer that may hold up a deletion, if it does. */
  async sync(subject: Subject, signal: AbortSignal): Promise<number | undefined> {
    const { machine, infrastructure } = subject;
    const isNeeded = needsHook(this.deps, subject);
    const isHolding = isNeeded && isDeleting(machine) && hasAnnotation(machine, MEMBER_HOOK_ANNOTATION);
    if (!isHolding) return this.#set(machine, isNeeded && !isDeleting(machine), signal);

    const now = this.deps.clock.now();
    const since = this.#heldSince.get(machine.metadata.uid) ?? now;
    this.#heldSince.set(machine.metadata.uid, since);
    const leftMs = since + LONGEST_HOLD_MINUTES * 60_000 - now;
    if (leftMs > 0) return leftMs;
    const message = `the machine has not left the load balancer within ${LONGEST_HOLD_MINUTES} minutes, and its deletion goes on; see its APIServerIngressReady`;
    if (infrastructure) this.deps.events.warning(infrastructure, 'MemberNotRemoved', message);
    return this.#set(machine, false, signal);
  }

  async #set(machine: Machine, isWanted: boolean, signal: AbortSignal): Promise<undefined> {
    if (isWanted === hasAnnotation(machine, MEMBER_HOOK_ANNOTATION)) return;
    const { kube, informers } = this.deps;
    const annotations = { [MEMBER_HOOK_ANNOTATION]: isWanted ? 'capo-ts' : null };
    const body = { metadata: { uid: machine.metadata.uid, annotations } };
    informers.machines.observe(await kube.patch(machines, machine.metadata, body, signal));
  }
}

function needsHook({ informers }: Dependencies, { machine, infrastructure, cluster }: Subject): boolean {
  if (!loadBalancerSpec(cluster.spec)?.removeDeletingMembers || !infrastructure) return false;
  const owner = clusterOf(informers, infrastructure);
  if (!owner || [owner, cluster, infrastructure].some(isDeleting)) return false;
  // The repair of a machine that serves nobody does not wait.
  return (
    !isDeleting(machine) || (conditionOf(infrastructure, 'Ready')?.status === 'True' && !isReadyToStop(infrastructure))
  );
}
