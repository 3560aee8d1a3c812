// A server on a dead hypervisor stays ACTIVE, and Nova tells a project nothing. Its Nodes show it, by failing together.
import { machineOf, type Informers } from './informers.js';
import { hasReadyNode, nodeNameOf, notReadySince } from './machine-conditions.js';
import type { Machine } from './other-kinds.js';

/** Kubernetes takes up to a minute to notice a silent kubelet. */
const TOGETHER_MS = 2 * 60_000;

/** In any other state, the server itself explains why its Node is not Ready. */
const UNEXPLAINED_STATES = ['ACTIVE', 'UNKNOWN'];

export interface FailedHost {
  hostId: string;
  /** The names of the Machines. */
  machines: string[];
}

export function failedHostsOf(informers: Informers, clusterKey: string): FailedHost[] {
  if (informers.machines.byIndex('nodeNotReady', clusterKey).length < 2) return [];
  const byHost = new Map<string, Machine[]>();
  for (const infrastructure of informers.openStackMachines.byIndex('cluster', clusterKey)) {
    const { hostID, instanceState = '' } = infrastructure.status ?? {};
    const machine = machineOf(informers, infrastructure);
    if (!hostID || !machine || !nodeNameOf(machine) || !UNEXPLAINED_STATES.includes(instanceState)) continue;
    byHost.set(hostID, [...(byHost.get(hostID) ?? []), machine]);
  }
  // If no Node at all is Ready, the cause is more likely the network or the control plane.
  if (![...byHost.values()].some((machines) => machines.some(hasReadyNode))) return [];
  return [...byHost]
    .filter(([, machines]) => haveFailedTogether(machines))
    .map(([hostId, machines]) => ({ hostId, machines: machines.map(({ metadata }) => metadata.name).sort() }))
    .sort((a, b) => (a.hostId < b.hostId ? -1 : 1));
}

/** One Node alone shows nothing about its host. One that had failed long before the others does not hide them. */
function haveFailedTogether(machines: Machine[]): boolean {
  const times = machines.flatMap((machine) => notReadySince(machine) ?? []);
  const [last, beforeLast] = times.sort((a, b) => b - a);
  return (
    times.length === machines.length &&
    last !== undefined &&
    beforeLast !== undefined &&
    last - beforeLast <= TOGETHER_MS
  );
}
