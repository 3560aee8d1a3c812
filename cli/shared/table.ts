import { styleText } from 'node:util';
import cliTruncate from 'cli-truncate';
import { sumBy } from 'es-toolkit/math';
import stringWidth from 'string-width';
import { printable } from './terminal.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Cell = string | undefined | { text: string; style?: Style };

/** What standard output can show. A pipe gets no colour, and lines of any length. */
export interface Screen {
  colour: boolean;
  columns: number;
}

const GAP = 2;
const MIN_COLUMN_WIDTH = 8;

export function currentScreen(): Screen {
  const { isTTY, columns } = process.stdout;
  return {
    colour: isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
    columns: (isTTY && columns) || Infinity,
  };
}

export function paint(screen: Screen, style: Style | undefined, text: string): string {
  const safe = printable(text);
  return screen.colour && style ? styleText(style, safe, { validateStream: false }) : safe;
}

/** Aligns the rows, and truncates the widest columns to fit the screen. Ids must be in `neverTruncated`. */
export function table(screen: Screen, header: string[], rows: Cell[][], neverTruncated: string[] = []): string[] {
  const cells = [header.map((text): Cell => ({ text, style: 'bold' })), ...rows].map((row) =>
    row.map((cell) =>
      typeof cell === 'object' ? { ...cell, text: printable(cell.text) } : { text: printable(cell ?? '') },
    ),
  );
  const columns = header.map((title, index) => ({
    width: cells.reduce((widest, row) => Math.max(widest, stringWidth(row[index]?.text ?? '')), 0),
    fixed: neverTruncated.includes(title),
  }));
  const fullWidth = sumBy(columns, ({ width }) => width + GAP) - GAP;
  for (let excess = fullWidth - screen.columns; excess > 0; excess--) {
    const [widest] = columns.filter(({ fixed }) => !fixed).sort((a, b) => b.width - a.width);
    if (!widest || widest.width <= MIN_COLUMN_WIDTH) break;
    widest.width--;
  }
  return cells.map((row) =>
    row
      .map(({ text, style }, index) => {
        const width = columns[index]?.width ?? 0;
        // Generated names differ at their end, so the middle is cut.
        const shown = cliTruncate(text, width, { position: 'middle' });
        return (shown && paint(screen, style, shown)) + ' '.repeat(width + GAP - stringWidth(shown));
      })
      .join('')
      .trimEnd(),
  );
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
