import { groupBy } from 'es-toolkit/array';
import { few } from '../../cloud/user-error.js';
import { paint, table, type Cell, type Screen, type Style } from '../shared/table.js';
import { printable } from '../shared/terminal.js';
import type { Blocker } from './blockers.js';
import { DETACHED, DISABLED, flatten, MISSING, type Node } from './node.js';

export interface Description {
  blocking: Blocker[];
  warnings: Blocker[];
  resources: Node[];
  /** Why the cloud could not be asked. */
  cloudErrors: string[];
}

export function drawDescription(screen: Screen, { blocking, warnings, resources, cloudErrors }: Description): string[] {
  const section = (title: string, style: Style, blockers: Blocker[]): string[] => {
    const lines = blockers.flatMap(({ objects, reason, message, conditions }) => [
      `  ${paint(screen, 'bold', few(objects, 3))}: ${printable(reason)}`,
      `    ${printable(message)}`,
      ...(conditions.length > 0 ? [`    ${paint(screen, 'dim', byStatus(conditions))}`] : []),
    ]);
    return lines.length > 0 ? [paint(screen, style, title), ...lines, ''] : [];
  };
  const verdict = (): string => {
    if (cloudErrors.length > 0)
      return paint(screen, 'yellow', 'No condition is blocking, but the cloud could not be asked.');
    if (warnings.length > 0) return paint(screen, 'yellow', 'The cluster is ready, but there are warnings.');
    return paint(screen, 'green', 'Nothing is blocking.');
  };
  return [
    ...(blocking.length === 0 ? [verdict(), ''] : []),
    ...section('Blocking', 'red', blocking),
    ...section('Warnings', 'yellow', warnings),
    ...(resources.length > 0 ? drawTree(screen, resources) : []),
  ];
}

/** Such as `False: Ready, NetworkReady; Unknown: RouterReady`. */
function byStatus(conditions: Blocker['conditions']): string {
  return Object.entries(groupBy(conditions, ({ status }) => status))
    .map(([status, some]) => `${status}: ${some.map(({ type }) => type).join(', ')}`)
    .join('; ');
}

function drawTree(screen: Screen, resources: Node[]): string[] {
  const header = ['RESOURCE', 'NAME', 'STATE', 'HEALTH', 'ID'];
  // Names have little room, so an empty column is left out.
  const hasHealth = flatten(resources).some(({ health }) => health);
  const shown = <T>(row: T[]): T[] => row.filter((_, index) => hasHealth || header[index] !== 'HEALTH');
  const rows = resources.flatMap((node) => rowsOf(node, '', '')).map(shown);
  return table(screen, shown(header), rows, ['RESOURCE', 'STATE', 'HEALTH', 'ID']);
}

function styled(text = ''): Cell {
  if ([MISSING, DETACHED, DISABLED].includes(text) || /^error/i.test(text)) return { text, style: 'red' };
  return { text, style: text === 'DEGRADED' ? 'yellow' : undefined };
}

function rowsOf({ kind, name, machine, id, state, health, children }: Node, branch: string, indent: string): Cell[][] {
  const title: Cell = { text: branch + kind, style: branch ? undefined : 'bold' };
  return [
    [
      title,
      machine ? `${name} (${machine})`.trim() : name,
      styled(state),
      styled(health),
      { text: id ?? '', style: 'dim' },
    ],
    ...children.flatMap((child, index) =>
      index === children.length - 1
        ? rowsOf(child, `${indent}└─`, `${indent}  `)
        : rowsOf(child, `${indent}├─`, `${indent}│ `),
    ),
  ];
}
