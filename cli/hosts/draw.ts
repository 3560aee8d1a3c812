import { table, type Cell, type Screen, type Style } from '../table.js';
import type { Loss, PlacedMachine, Placement } from './placement.js';

const STYLES: Record<Loss['severity'], Style | undefined> = { quorum: 'red', outage: 'yellow', degraded: undefined };

export const shortHost = (hostID: string): string => hostID.slice(0, 12);

/** `shown` drops the namespace from a name where there is only one. */
export function drawPlacement(
  screen: Screen,
  { hosts, unplaced }: Placement,
  shown: (name: string) => string,
): string[] {
  const machineCells = (machine?: PlacedMachine): Cell[] =>
    machine
      ? [
          {
            text: `${machine.controlPlane ? '*' : ' '} ${shown(machine.name)}`,
            style: machine.controlPlane ? 'cyan' : undefined,
          },
          { text: machine.state ?? '', style: machine.state === 'ACTIVE' ? undefined : 'yellow' },
        ]
      : ['', ''];
  const rows = hosts.flatMap(({ zone, hostID, machines, losses }, position) =>
    machines.map((machine, index): Cell[] => {
      const loss = losses[index];
      return [
        index === 0 && zone !== hosts[position - 1]?.zone ? zone || '(unknown)' : '',
        index === 0 ? shortHost(hostID) : '',
        ...machineCells(machine),
        loss && { text: `${shown(loss.cluster)} loses ${loss.message}`, style: STYLES[loss.severity] },
      ];
    }),
  );
  const waiting = unplaced.map((machine, index) => ['', index === 0 ? '(no host)' : '', ...machineCells(machine)]);
  return [
    ...table(screen, ['ZONE', 'HOST', '  MACHINE', 'STATE', 'IF THE HOST IS LOST'], [...rows, ...waiting], ['HOST']),
    '',
    '* control plane',
  ];
}
