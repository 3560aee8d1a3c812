// Works out which machines share a hypervisor, and what the loss of each hypervisor would cost.
import { groupBy } from 'es-toolkit/array';
import { hostsHoldingQuorum, quorumOf, SMALLEST_REDUNDANT_CONTROL_PLANE } from '../../cloud/spread.js';
import { plural } from '../shared/table.js';

export interface PlacedMachine {
  /** This and `cluster` have the form `namespace/name`. */
  name: string;
  cluster: string;
  controlPlane: boolean;
  deployment?: string;
  state?: string;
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

export interface Placement {
  hosts: Host[];
  /** Not scheduled yet, failed, or shelved. */
  unplaced: PlacedMachine[];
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
        lossesOf(cluster, hostID, lost, clusters[cluster] ?? []),
      ),
    }))
    .sort((a, b) => a.zone.localeCompare(b.zone) || a.hostID.localeCompare(b.hostID));
  return { hosts, unplaced: machines.filter(({ hostID }) => !hostID) };
}

function lossesOf(cluster: string, hostID: string, lost: PlacedMachine[], all: PlacedMachine[]): Loss[] {
  const roleOf = ({ controlPlane, deployment }: PlacedMachine): string => (controlPlane ? '/' : (deployment ?? ''));
  return Object.entries(groupBy(lost, roleOf)).map(([role, gone]): Loss => {
    // A machine with no host serves nothing, and is not yet a member of etcd.
    const peers = all.filter((machine) => machine.hostID && roleOf(machine) === role);
    if (!gone[0]?.controlPlane) {
      const message = `${gone.length} of ${plural(peers.length, 'worker')}${role && ` of ${role}`}`;
      return { cluster, severity: gone.length === peers.length ? 'outage' : 'degraded', message };
    }
    const share = `${gone.length} of ${plural(peers.length, 'control plane machine')}`;
    const fatal = hostsHoldingQuorum(peers.map(({ name, hostID }) => ({ name, hostId: hostID }))).some(
      ({ hostId }) => hostId === hostID,
    );
    if (!fatal) return { cluster, severity: 'degraded', message: `${share}; the quorum holds` };
    return peers.length < SMALLEST_REDUNDANT_CONTROL_PLANE
      ? { cluster, severity: 'outage', message: `the API: ${share}` }
      : { cluster, severity: 'quorum', message: `the quorum: ${share}, and ${quorumOf(peers.length)} must run` };
  });
}
