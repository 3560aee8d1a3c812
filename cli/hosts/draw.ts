import { paint, table, type Cell, type Screen, type Style } from '../shared/table.js';
import type { Loss, PlacedMachine, Placement } from './placement.js';

const STYLES: Record<Loss['severity'], Style> = { quorum: 'red', outage: 'yellow', degraded: 'dim' };

export const shortHost = (hostID: string): string => hostID.slice(0, 12);

/** `displayName` drops the namespace when only one namespace is shown. */
export function drawPlacement(
  screen: Screen,
  { hosts, unplaced }: Placement,
  displayName: (name: string) => string,
): string[] {
  const rowsOf = (zone: string, host: string, machines: PlacedMachine[]): Cell[][] =>
    machines.map(({ name, controlPlane, deployment, state }, index) => [
      ...(index === 0 ? [zone, host] : ['', '']),
      { text: displayName(name), style: controlPlane ? 'cyan' : undefined },
      controlPlane ? { text: 'control plane', style: 'cyan' } : (deployment ?? 'worker'),
      { text: state ?? '', style: state === 'ACTIVE' ? undefined : 'yellow' },
    ]);
  const rows = [
    ...hosts.flatMap(({ zone, hostID, machines }) => rowsOf(zone, shortHost(hostID), machines)),
    ...rowsOf('', '(no host)', unplaced),
  ];
  const lines = table(screen, ['ZONE', 'HOST', 'MACHINE', 'ROLE', 'STATE'], rows, ['HOST']);

  // The description of a loss is too long for a column, so it goes under the host's machines.
  let next = 1;
  const blocks = hosts.flatMap(({ machines, losses }) => [
    ...lines.slice(next, (next += machines.length)),
    ...losses.map(({ cluster, severity, message }) =>
      paint(screen, STYLES[severity], `  └ without it, ${displayName(cluster)} loses ${message}`),
    ),
  ]);
  return [...lines.slice(0, 1), ...blocks, ...lines.slice(next)];
}
