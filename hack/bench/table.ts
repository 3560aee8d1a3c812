// The project's targets, set against the results.
import {
  cpuMs,
  cpuMsIn,
  delayOfNeighbour,
  field,
  figureOf,
  formatNumber,
  peakMiB,
  perCluster,
  perMachine,
  requests,
  scaled,
  seconds,
  secondsToGoal,
  writes,
  type Figure,
  type Reading,
} from './figures.js';
import type { Contender, Trial } from './results.js';
import { REQUESTS_PER_SECOND, SIMULATED, type Phase } from './workload.js';

/** A contender's figure for the row, by default from the row's own workload. */
type Look = (contender: Contender, workload?: string) => Figure | undefined;

interface Target {
  text: string;
  most: (look: Look) => Figure | undefined;
  /** `most` is the least instead. */
  reversed?: boolean;
}

type Row = [work: string, workload: string, read: Reading, unit: string, target?: Target];

function betterPeer(look: Look): Figure | undefined {
  return [look('peer'), look('peer-raised')].flatMap((each) => each ?? []).sort((a, b) => a.value - b.value)[0];
}

const atMost = (value: number, unit = ''): Target => ({ text: `${value}${unit}`, most: () => ({ value }) });
const ofPeer = (text: string, share: number): Target => ({ text, most: (look) => scaled(betterPeer(look), share) });
const nearFloor: Target = { text: '1.1 × floor', most: (look) => scaled(look('floor'), 1.1) };
const likeSmaller = (text: string, workload: string, factor: number): Target => ({
  text: `${factor} × that of ${text}`,
  most: (look) => scaled(look('capo-ts', workload), factor),
});

const CLOUD_WRITES = /^(?!identity)\S+ (?!GET)/;
const NO_LOGINS = /^(?!identity POST)/;

function tenantRows(): Row[] {
  const phases: Phase[] = ['cluster', 'create', 'rest', 'restart'];
  const like200 = likeSmaller('200', 'fleet:200', 1.3);
  const forEachCluster = (what: string, read: Reading, unit: string): Row[] => [
    [what, 'fleet:200', perCluster(read), unit],
    [what, 'fleet:2000', perCluster(read), unit, like200],
  ];
  const delay = (when: string, phase: Phase): Row => [
    `Delay of a new machine while ${when}`,
    'neighbour:1000',
    delayOfNeighbour(phase),
    ' s',
    atMost(2, ' s'),
  ];
  return [
    ['Requests in 10 minutes at rest, besides logins', 'fleet:200', requests('rest', NO_LOGINS), '', atMost(150)],
    ['Requests per cluster, for a restart', 'fleet:200', perCluster(requests('restart')), '', atMost(4)],
    ['… cloud writes', 'fleet:200', requests('restart', CLOUD_WRITES), '', atMost(0)],
    ['… Kubernetes writes', 'fleet:200', writes('restart'), '', atMost(0)],
    ['Peak memory', 'fleet:200', peakMiB, ' MiB', atMost(150, ' MiB')],
    ['Requests in 30 minutes at rest', 'projects:200', requests('rest'), '', ofPeer('peer', 1)],
    ...forEachCluster('CPU per cluster, in all phases', cpuMsIn(phases), ' ms'),
    ...forEachCluster('Peak memory per cluster', (trial) => scaled(peakMiB(trial), 1024), ' KiB'),
    ...forEachCluster('Requests per cluster, in all phases', requests(phases), ''),
    delay("another's cloud hangs", 'hang'),
    delay('another scales by 1,000', 'create'),
  ];
}

function machineRows(): Row[] {
  const [create, remove] = [seconds('create'), seconds('delete')];
  const msEach: Reading = (trial) => scaled(perMachine(create)(trial), 1000);
  const forSizes = (row: (workload: string) => Row): Row[] => ['lab:20', 'lab:100', 'sim:1000'].map(row);
  const half = ofPeer('½ of peer', 1 / 2);
  const likeThousand = likeSmaller('1,000', 'sim:1000', 1.5);
  const nearLimit = { ...atMost(0.85 * REQUESTS_PER_SECOND, ' or more'), reversed: true };
  const undelayed = atMost(SIMULATED.buildMs / 1000 + 3, ' s');
  const edits = perMachine(requests('relabel', /^compute \w+ \/servers\/{id}/));
  return [
    ['Time to create', 'lab:1', create, ' s', ofPeer('⅓ of peer', 1 / 3)],
    ['Time to create', 'lab:20', create, ' s', nearFloor],
    ['Time to create', 'lab:100', create, ' s', nearFloor],
    ['Time to create', 'sim:1000', create, ' s', half],
    ['Time to delete', 'lab:20', remove, ' s', nearFloor],
    ['Time to delete', 'lab:100', remove, ' s', nearFloor],
    ['Time to delete', 'sim:1000', remove, ' s', half],
    ['CPU per machine, created and deleted', 'lab:20', perMachine(cpuMs), ' ms', ofPeer('peer', 1)],
    ['CPU per machine, created and deleted', 'lab:100', perMachine(cpuMs), ' ms', ofPeer('peer', 1)],
    ['CPU per machine, created and deleted', 'sim:1000', perMachine(cpuMs), ' ms', half],
    ['Requests, to create and delete', 'sim:1000', requests(['create', 'delete']), '', ofPeer('⅒ of peer', 0.1)],
    ...forSizes((size) => ['Requests per machine, to create', size, perMachine(requests('create')), '', atMost(5)]),
    ...forSizes((size) => ['Requests per machine, to delete', size, perMachine(requests('delete')), '', atMost(4)]),
    ['Requests to create a cluster', 'lab:20', requests('cluster'), '', atMost(20)],
    ['Requests in 10 minutes at rest', 'rest:20', requests('rest'), '', atMost(150)],
    ['Requests in 10 minutes at rest', 'rest:1000', requests('rest'), '', atMost(150)],
    ['Kubernetes writes per machine, with events', 'sim:1000', perMachine(writes('create')), ''],
    ['Time until a changed label is on every server', 'sim:1000', seconds('relabel'), ' s', atMost(30, ' s')],
    ['… Nova edits per server', 'sim:1000', edits, '', atMost(3)],
    ['… time to create a machine meanwhile', 'sim:1000', field('relabel', 'newMachineSeconds'), ' s', undelayed],
    ['Time until a migration shows on the Machine', 'sim:1000', secondsToGoal('migrate'), ' s', atMost(12, ' s')],
    ['Time to restart', 'sim:1000', secondsToGoal('restart'), ' s', atMost(5, ' s')],
    ['… Kubernetes writes', 'sim:1000', writes('restart'), '', atMost(0)],
    ['… cloud writes', 'sim:1000', requests('restart', CLOUD_WRITES), '', atMost(0)],
    ['… cloud requests', 'sim:1000', requests('restart'), '', atMost(50)],
    ['Peak memory', 'lab:20', peakMiB, ' MiB', atMost(90, ' MiB')],
    ['Peak memory', 'sim:1000', peakMiB, ' MiB'],
    ['Peak memory', 'sim:10000', peakMiB, ' MiB'],
    ['CPU per machine, created and deleted', 'sim:10000', perMachine(cpuMs), ' ms', likeThousand],
    ['Time per machine, to create', 'sim:10000', msEach, ' ms', likeThousand],
    ['Requests accepted per second', 'limited:300', field('create', 'acceptedPerSecond'), '', nearLimit],
    ['… requests refused in all', 'limited:300', field('create', 'refused'), '', atMost(30)],
  ];
}

function format(figure: Figure | undefined, unit: string): string {
  return figure ? `${figure.atLeast ? 'more than ' : ''}${formatNumber(figure.value)}${unit}` : '';
}

/** A figure that was cut off is a lower bound, which settles some comparisons and leaves others open. */
function verdict(ours: Figure | undefined, bound: Figure | undefined, { reversed }: Target): string {
  if (!ours || !bound) return 'not measured';
  if (reversed ? ours.value < bound.value : ours.value > bound.value) return bound.atLeast ? 'unknown' : '**missed**';
  return ours.atLeast ? 'unknown' : 'met';
}

/** In Markdown, with a row for each target whose workload has been run. */
export function table(trials: Trial[], peerName: string): string {
  const lines = [...tenantRows(), ...machineRows()]
    .filter(([, workload]) => trials.some((trial) => trial.workload === workload))
    .map(([work, workload, read, unit, target]) => {
      const look: Look = (contender, other = workload) => figureOf(trials, other, contender, read);
      const figures = (['capo-ts', 'floor', 'peer', 'peer-raised'] as const).map((each) => format(look(each), unit));
      const result = target ? verdict(look('capo-ts'), target.most(look), target) : '';
      return [work, `\`${workload}\``, ...figures, target?.text.replace('peer', peerName) ?? '', result];
    });
  if (lines.length === 0) return 'No target is set for these workloads.';
  const head = ['Work', 'Workload', 'capo-ts', 'Floor', peerName, `${peerName}, raised`, 'Target', 'Result'];
  return [head, head.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
