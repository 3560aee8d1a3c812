import { describeStates, NEXT_STEP } from '../../cloud/spread.js';
import { paint, plural, table, type Cell, type Screen, type Style } from '../shared/table.js';
import type { ControlPlane, Loss, PlacedMachine, Placement } from './placement.js';

const STYLES: Record<Loss['severity'], Style> = { quorum: 'red', outage: 'yellow', degraded: 'dim' };

export const shortHost = (hostID: string): string => hostID.slice(0, 12);

/** `displayName` drops the namespace when only one namespace is shown. */
export function drawPlacement(
  screen: Screen,
  { hosts, unplaced, controlPlanes }: Placement,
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
  const all = [...hosts.flatMap(({ machines }) => machines), ...unplaced];
  const notes = controlPlanes.flatMap((each) => drawAbsentMembers(screen, each, all, displayName));
  return [...lines.slice(0, 1), ...blocks, ...lines.slice(next), ...(notes.length > 0 ? ['', ...notes] : [])];
}

/** Nothing while all of a control plane's members run. */
function drawAbsentMembers(
  screen: Screen,
  { cluster, members, needed, verdict, down, unknown }: ControlPlane,
  machines: PlacedMachine[],
  displayName: (name: string) => string,
): string[] {
  const absent = machines.filter(({ name }) => down.includes(name) || unknown.includes(name));
  if (absent.length === 0) return [];
  const states = describeStates(absent.map(({ name, state }) => ({ name: displayName(name), state })));
  const need = `needs ${needed} of its ${plural(members, 'control plane machine')}`;
  if (verdict === 'lost')
    return [
      paint(screen, 'red', `${displayName(cluster)} has lost its quorum: it ${need}, but ${states}; ${NEXT_STEP.lost}`),
    ];
  const nextStep = down.length > 0 ? NEXT_STEP.down : NEXT_STEP.unknown;
  return [paint(screen, 'yellow', `${displayName(cluster)} ${need}, and ${states}; ${nextStep}`)];
}
