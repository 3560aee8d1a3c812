// Works out which machines share a hypervisor, and what the loss of each hypervisor would cost.
import { groupBy } from 'es-toolkit/array';
import {
  isMember,
  mayBeRunning,
  quorumOf,
  SMALLEST_REDUNDANT_CONTROL_PLANE,
  type Health,
  type Quorum,
} from '../../cloud/spread.js';
import { plural } from '../shared/table.js';

export interface PlacedMachine {
  /** This and `cluster` have the form `namespace/name`. */
  name: string;
  cluster: string;
  controlPlane: boolean;
  deployment?: string;
  state?: string;
  health: Health;
  zone?: string;
  hostID?: string;
}

export interface Loss {
  cluster: string;
  /** `quorum` means that a control plane of three or more machines would not survive the loss of this host. */
  severity: 'quorum' | 'outage' | 'degraded';
  message: string;
}

export interface Host {
  zone: string;
  hostID: string;
  machines: PlacedMachine[];
  losses: Loss[];
}

/** A cluster's etcd, as far as its machines tell. */
export interface ControlPlane extends Pick<Quorum, 'members' | 'needed' | 'verdict'> {
  cluster: string;
  /** The members that do not run, and those of which Nova cannot tell. */
  down: string[];
  unknown: string[];
}

export interface Placement {
  hosts: Host[];
  /** Not scheduled yet, failed, or shelved. */
  unplaced: PlacedMachine[];
  controlPlanes: ControlPlane[];
}

export function placementOf(all: PlacedMachine[]): Placement {
  const machines = all.toSorted(
    (a, b) => Number(b.controlPlane) - Number(a.controlPlane) || a.name.localeCompare(b.name),
  );
  const clusters = groupBy(machines, ({ cluster }) => cluster);
  const hosts = Object.entries(groupBy(machines, ({ hostID }) => hostID ?? ''))
    .filter(([hostID]) => hostID)
    .map(([hostID, here]) => ({
      zone: here.find(({ zone }) => zone)?.zone ?? '',
      hostID,
      machines: here,
      losses: Object.entries(groupBy(here, ({ cluster }) => cluster)).flatMap(([cluster, lost]) =>
        lossesOf(cluster, hostID, lost.filter(mayBeRunning), clusters[cluster] ?? []),
      ),
    }))
    .sort((a, b) => a.zone.localeCompare(b.zone) || a.hostID.localeCompare(b.hostID));
  const controlPlanes = Object.entries(clusters).flatMap(([cluster, own]) => controlPlaneOf(cluster, own) ?? []);
  return { hosts, unplaced: machines.filter(({ hostID }) => !hostID), controlPlanes };
}

/** Exactly when `ControlPlaneSpread` is False. */
export function isAtRisk({ members, verdict }: ControlPlane): boolean {
  return members >= SMALLEST_REDUNDANT_CONTROL_PLANE && (verdict === 'atRisk' || verdict === 'lost');
}

function quorumAmong(machines: PlacedMachine[]): Quorum {
  return quorumOf(
    machines.filter(({ controlPlane }) => controlPlane).map((each) => ({ ...each, hostId: each.hostID })),
  );
}

function controlPlaneOf(cluster: string, machines: PlacedMachine[]): ControlPlane | undefined {
  const { members, needed, verdict, down, unknown } = quorumAmong(machines);
  const names = (some: { name: string }[]) => some.map(({ name }) => name);
  return members > 0 ? { cluster, members, needed, verdict, down: names(down), unknown: names(unknown) } : undefined;
}

/** `lost` are the cluster's machines on this host that may be running. The others are lost already, or not needed. */
function lossesOf(cluster: string, hostID: string, lost: PlacedMachine[], all: PlacedMachine[]): Loss[] {
  const roleOf = ({ controlPlane, deployment }: PlacedMachine): string => (controlPlane ? '/' : (deployment ?? ''));
  return Object.entries(groupBy(lost, roleOf)).map(([role, gone]): Loss => {
    const peers = all.filter((machine) => isMember(machine) && roleOf(machine) === role);
    const loss = gone[0]?.controlPlane
      ? controlPlaneLoss(gone.length, hostID, quorumAmong(peers))
      : workerLoss(gone.length, role, peers);
    return { cluster, ...loss };
  });
}

const alreadyDown = (count: number): string =>
  count > 0 ? `; ${count} ${count === 1 ? 'is' : 'are'} down already` : '';

function workerLoss(gone: number, deployment: string, peers: PlacedMachine[]): Omit<Loss, 'cluster'> {
  const down = peers.filter((machine) => !mayBeRunning(machine)).length;
  return {
    severity: gone + down === peers.length ? 'outage' : 'degraded',
    message: `${gone} of ${plural(peers.length, 'worker')}${deployment && ` of ${deployment}`}${alreadyDown(down)}`,
  };
}

function controlPlaneLoss(gone: number, hostID: string, quorum: Quorum): Omit<Loss, 'cluster'> {
  const { members, needed, down, unknown, hosts, verdict } = quorum;
  const share = `${gone} of ${plural(members, 'control plane machine')}`;
  const left = hosts.find(({ hostId }) => hostId === hostID)?.quorum;
  if (left === 'holds') return { severity: 'degraded', message: `${share}; the quorum holds` };
  if (left === 'unknown') {
    const names = unknown.filter(({ hostId }) => hostId !== hostID).map(({ name }) => name.replace(/.*\//, ''));
    const running = names.length === 1 ? `${names.join()} is running` : `enough of ${names.join(', ')} are running`;
    return { severity: 'degraded', message: `${share}; the quorum holds only if ${running}` };
  }
  const severity = members < SMALLEST_REDUNDANT_CONTROL_PLANE ? 'outage' : 'quorum';
  if (verdict === 'lost') return { severity, message: `${share}; the quorum is lost already` };
  if (severity === 'outage') return { severity, message: `the API: ${share}` };
  return { severity, message: `the quorum: ${share}, and ${needed} must run${alreadyDown(down.length)}` };
}
