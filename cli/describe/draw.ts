import { few } from '../../cloud/user-error.js';
import { paint, table, type Cell, type Screen, type Style } from '../shared/table.js';
import { printable } from '../shared/terminal.js';
import type { Blocker } from './blockers.js';
import { MISSING, type Node } from './tree.js';

export interface Description {
  blocking: Blocker[];
  warnings: Blocker[];
  resources: Node[];
}

export function drawDescription(screen: Screen, { blocking, warnings, resources }: Description): string[] {
  const section = (title: string, style: Style, blockers: Blocker[]): string[] => {
    const lines = blockers.flatMap(({ objects, reason, message }) => [
      `  ${paint(screen, 'bold', few(objects, 3))}: ${printable(reason)}`,
      `    ${printable(message)}`,
    ]);
    return lines.length > 0 ? [paint(screen, style, title), ...lines, ''] : [];
  };
  const rows = resources.flatMap((node) => rowsOf(node, '', ''));
  return [
    ...(blocking.length === 0 ? [paint(screen, 'green', 'Nothing is blocking.'), ''] : []),
    ...section('Blocking', 'red', blocking),
    ...section('Warnings', 'yellow', warnings),
    ...table(screen, ['RESOURCE', 'NAME', 'STATE', 'ID'], rows, ['RESOURCE', 'STATE', 'ID']),
  ];
}

function rowsOf({ kind, name, id, state, children }: Node, branch: string, indent: string): Cell[][] {
  const style = state === MISSING || /^error/i.test(state) ? 'red' : undefined;
  const title: Cell = { text: branch + kind, style: branch ? undefined : 'bold' };
  return [
    [title, name, { text: state, style }, { text: id ?? '', style: 'dim' }],
    ...children.flatMap((child, index) =>
      index === children.length - 1
        ? rowsOf(child, `${indent}└─`, `${indent}  `)
        : rowsOf(child, `${indent}├─`, `${indent}│ `),
    ),
  ];
}
