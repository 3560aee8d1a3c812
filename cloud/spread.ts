// Whether a control plane has its etcd quorum, and would keep it without any one hypervisor.

/** `new` has never run. `deleting` is being removed on purpose. `unknown` has run, and Nova cannot say if it still does. */
export type Health = 'running' | 'down' | 'unknown' | 'new' | 'deleting';

export interface Placed {
  name: string;
  health: Health;
  /** Nova's status. */
  state?: string | undefined;
  hostId?: string | undefined;
}

export interface HostLoss {
  hostId: string;
  /** The members on it that run, or may. */
  machines: string[];
  /** Whether a quorum is left without them. `unknown` means that it depends on members whose health is unknown. */
  quorum: 'holds' | 'lost' | 'unknown';
}

export interface Quorum {
  members: number;
  needed: number;
  down: Placed[];
  unknown: Placed[];
  /** `lost` already, `atRisk` from the loss of one host, or `safe` from it. */
  verdict: 'lost' | 'atRisk' | 'unknown' | 'safe';
  hosts: HostLoss[];
}

/** With fewer members than this, etcd cannot survive the loss of any. */
export const SMALLEST_REDUNDANT_CONTROL_PLANE = 3;

/** A machine joins etcd when it first runs, and leaves when it is deleted. While it is down it still has a vote. */
export const isMember = ({ health }: Pick<Placed, 'health'>): boolean => health !== 'new' && health !== 'deleting';

export const mayBeRunning = ({ health }: Pick<Placed, 'health'>): boolean =>
  health === 'running' || health === 'unknown';

/** Takes all of a cluster's control plane machines. It calls a quorum lost, or safe, only on evidence. */
export function quorumOf(controlPlane: readonly Placed[]): Quorum {
  const members = controlPlane.filter(isMember).sort((a, b) => (a.name < b.name ? -1 : 1));
  const needed = Math.floor(members.length / 2) + 1;
  const alive = members.filter(mayBeRunning);
  const quorumAmong = (left: Placed[]): HostLoss['quorum'] => {
    if (left.length < needed) return 'lost';
    return left.filter(({ health }) => health === 'running').length < needed ? 'unknown' : 'holds';
  };
  const hosts = [...new Set(alive.flatMap(({ hostId }) => (hostId ? [hostId] : [])))].sort().map((hostId) => ({
    hostId,
    machines: alive.filter((each) => each.hostId === hostId).map(({ name }) => name),
    quorum: quorumAmong(alive.filter((each) => each.hostId !== hostId)),
  }));
  const outcomes = [quorumAmong(alive), ...hosts.map(({ quorum }) => quorum)];
  const verdict = (): Quorum['verdict'] => {
    if (alive.length < needed) return 'lost';
    // With none to spare, any host is fatal, even one that we do not know.
    if (alive.length === needed || outcomes.includes('lost')) return 'atRisk';
    return outcomes.includes('unknown') ? 'unknown' : 'safe';
  };
  return {
    members: members.length,
    needed,
    down: members.filter(({ health }) => health === 'down'),
    unknown: members.filter(({ health }) => health === 'unknown'),
    verdict: verdict(),
    hosts,
  };
}

/** Such as `cp-1 is SHUTOFF, cp-2 is ERROR`. */
export function describeStates(machines: readonly Pick<Placed, 'name' | 'state'>[]): string {
  return machines.map(({ name, state }) => `${name} is ${state ?? 'UNKNOWN'}`).join(', ');
}

/** What to do about members that do not run. The condition and `capo-ts hosts` give the same advice. */
export const NEXT_STEP = {
  lost: 'start their servers, or restore etcd from a backup if they are gone',
  down: 'start each server that is down, or delete its Machine to replace it',
  unknown: "if this lasts, ask the cloud's operator",
};
