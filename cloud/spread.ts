export interface Placed {
  name: string;
  hostId?: string | undefined;
}

/** With fewer members than this, etcd cannot survive the loss of any. */
export const SMALLEST_REDUNDANT_CONTROL_PLANE = 3;

export function quorumOf(members: number): number {
  return Math.floor(members / 2) + 1;
}

/** The hypervisors whose loss would leave a control plane with too few members for a quorum. */
export function hostsHoldingQuorum(controlPlane: readonly Placed[]): { hostId: string; machines: string[] }[] {
  const byHost = new Map<string, string[]>();
  for (const { name, hostId } of controlPlane) if (hostId) byHost.set(hostId, [...(byHost.get(hostId) ?? []), name]);
  return [...byHost]
    .filter(([, machines]) => controlPlane.length - machines.length < quorumOf(controlPlane.length))
    .map(([hostId, machines]) => ({ hostId, machines: machines.sort() }))
    .sort((a, b) => (a.hostId < b.hostId ? -1 : 1));
}
