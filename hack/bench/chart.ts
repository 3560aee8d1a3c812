import { cpuMs, figureOf, formatNumber, peakMiB, perMachine, requests, seconds, type Reading } from './figures.js';
import { CONTENDERS, type Contender, type Trial } from './results.js';
import { parseWorkload, type Workload } from './workload.js';

const COLUMNS: [title: string, detail: string, read: Reading][] = [
  ['Create', 'seconds', seconds('create')],
  ['Delete', 'seconds', seconds('delete')],
  ['Requests', 'a machine, to create', perMachine(requests('create'))],
  ['CPU', 'ms a machine', perMachine(cpuMs)],
  ['Peak memory', 'MiB', peakMiB],
];

const COLOURS: Record<Contender, string> = {
  'capo-ts': '#0b62c4',
  floor: '#9aa3ad',
  peer: '#d9660b',
  'peer-raised': '#f2b377',
};

const MARGIN = 20;
const HEAD = 84;
const LABELS = 130;
const COLUMN = { width: 150, bar: 96 };
const BAR = { step: 17, height: 13 };
const GAP = 22;
const MUTED = 'fill="#59636e"';
const BOLD = 'font-weight="600" font-size="13"';

function text(x: number, y: number, content: string, attributes = ''): string {
  const escaped = content.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`;
}

function bar(x: number, y: number, width: number, contender: Contender): string {
  return `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR.height}" rx="2" fill="${COLOURS[contender]}"/>`;
}

const columnX = (index: number): number => MARGIN + LABELS + index * COLUMN.width;
const WIDTH = columnX(COLUMNS.length) + MARGIN;

function panels(trials: Trial[], { name, kind, machines }: Workload, contenders: Contender[], top: number): string[] {
  const bars = COLUMNS.flatMap(([, , read], column) => {
    const figures = contenders.map((contender) => figureOf(trials, name, contender, read));
    const longest = Math.max(...figures.map((figure) => figure?.value ?? 0));
    return contenders.flatMap((contender, line) => {
      const figure = figures[line];
      if (!figure) return [];
      const [x, y, width] = [
        columnX(column),
        top + line * BAR.step,
        Math.max(1, (COLUMN.bar * figure.value) / longest),
      ];
      const label = `${figure.atLeast ? '> ' : ''}${formatNumber(figure.value)}`;
      return [bar(x, y, width, contender), text(Math.round(x + width + 5), y + 11, label)];
    });
  });
  return [
    `<path d="M${MARGIN} ${top - GAP / 2 - 2}H${WIDTH - MARGIN}" stroke="#d8dee4"/>`,
    text(MARGIN, top + 11, `${formatNumber(machines)} machine${machines > 1 ? 's' : ''}`, BOLD),
    text(MARGIN, top + 28, kind === 'lab' ? 'real OpenStack' : 'simulated cloud', MUTED),
    ...bars,
  ];
}

/** An SVG with a row of bar charts for each workload, every chart on a scale of its own. */
export function chart(trials: Trial[], peerName: string): string {
  const names: Record<Contender, string> = {
    'capo-ts': 'capo-ts',
    floor: 'bare API calls',
    peer: peerName,
    'peer-raised': `${peerName}, limits raised`,
  };
  const entered = (among: Trial[]) => CONTENDERS.filter((each) => among.some(({ contender }) => contender === each));
  const parts = [
    ...entered(trials).flatMap((contender, index) => [
      bar(columnX(index), 16, BAR.height, contender),
      text(columnX(index) + 19, 27, names[contender]),
    ]),
    text(MARGIN, 27, 'Shorter is better', MUTED),
    ...COLUMNS.flatMap(([title, detail], index) => [
      text(columnX(index), HEAD - 28, title, BOLD),
      text(columnX(index), HEAD - 12, detail, MUTED),
    ]),
  ];
  const workloads = [...new Set(trials.map(({ workload }) => workload))]
    .map(parseWorkload)
    .filter(({ kind }) => kind === 'lab' || kind === 'sim')
    .sort((a, b) => a.kind.localeCompare(b.kind) || a.machines - b.machines);
  let top = HEAD + GAP / 2;
  for (const workload of workloads) {
    const contenders = entered(trials.filter((trial) => trial.workload === workload.name));
    parts.push(...panels(trials, workload, contenders, top));
    top += Math.max(contenders.length, 2) * BAR.step + GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${top}" viewBox="0 0 ${WIDTH} ${top}" role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">`,
    '<title>Time, requests, CPU and memory for each number of machines</title>',
    `<rect width="${WIDTH}" height="${top}" rx="6" fill="#fff"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n');
}
