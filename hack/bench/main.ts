import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { range } from 'es-toolkit';
import { integerIn, parseDuration } from '../../cli/shared/flag-values.js';
import { messageOf } from '../../runtime/errors.js';
import { useOpenStackLab } from '../lab/openstack-lab.js';
import { runMain } from '../lab/processes.js';
import { chart } from './chart.js';
import { deploymentIn } from './deployment.js';
import { say, showMeasurement, showProgress } from './progress.js';
import { CONTENDERS, readTrials, saveTrial, type Contender, type Trial } from './results.js';
import type { Peer } from './stage.js';
import { table } from './table.js';
import { runTrial, type TrialOptions } from './trial.js';
import { hardware } from './usage.js';
import { DEFAULT_WORKLOADS, parseWorkload, PHASES, type Phase, type Workload } from './workload.js';

const RAISED_FLAGS = [
  '--openstackcluster-concurrency=100',
  '--openstackmachine-concurrency=100',
  '--kube-api-qps=500',
  '--kube-api-burst=500',
  '--scope-cache-max-size=5000',
];

const HELP = `
Workloads of one cluster, for any number N of machines:
  lab:N      create and delete them on the real OpenStack lab
  sim:N      the same on the simulated cloud, with a migration, a changed label and a restart between
  rest:N     create them on the simulated cloud, and count for 10 minutes
  limited:N  create them on a simulated cloud that allows 20 requests a second

Workloads of many tenants, on the simulated cloud:
  fleet:N      N clusters of two machines in one project, each with its own credential: 10 minutes at rest, and a restart
  projects:N   N projects, each with a cluster of five machines: 30 minutes at rest
  neighbour:N  one tenant adds a machine while another scales by N, and while the other's cloud hangs

Examples:
  npm run bench -- sim:100 --runs 1
  npm run bench -- lab:20 --peer ../capo/manager --peer-components ../capo/components.yaml
  npm run bench -- sim:1000 --only capo-ts --skip migrate restart

See docs/how-it-works/performance.md.`;

interface Options {
  peer?: string;
  peerComponents?: string;
  peerName: string;
  only?: Contender[];
  skip?: Phase[];
  limit: number;
  runs: number;
  flag?: string[];
  note?: string;
  output: string;
  report?: boolean;
}

function readPeer({ peer, peerComponents, only }: Options): Peer | undefined {
  if (!peer && !peerComponents && !only?.some((contender) => contender.startsWith('peer'))) return undefined;
  if (!peer || !peerComponents) throw new Error('a peer needs both --peer and --peer-components');
  try {
    accessSync(peer, constants.X_OK);
    const components = readFileSync(peerComponents, 'utf8');
    deploymentIn(components);
    return { command: resolve(peer), components };
  } catch (error) {
    throw new Error(`cannot use the peer: ${messageOf(error)}`);
  }
}

type PlannedTrial = TrialOptions & { run: number };

/** The contenders of a workload take turns, so that a change in the host's speed falls on them all. */
function plan(workloads: Workload[], options: Options): PlannedTrial[] {
  const peer = readPeer(options);
  const entrants = {
    'capo-ts': { flags: options.flag },
    floor: {},
    peer: peer && { peer },
    'peer-raised': peer && { peer, flags: RAISED_FLAGS },
  };
  return workloads.flatMap((whole) => {
    const workload = { ...whole, phases: whole.phases.filter((phase) => !options.skip?.includes(phase)) };
    const trials = (options.only ?? CONTENDERS)
      .filter((contender) => entrants[contender] && (contender !== 'floor' || ['lab', 'sim'].includes(workload.kind)))
      .map((contender) => ({ workload, contender, limitMs: options.limit, ...entrants[contender] }));
    return range(1, options.runs + 1).flatMap((run) => trials.map((trial) => ({ ...trial, run })));
  });
}

async function runAll(trials: PlannedTrial[], file: string, note: string | undefined): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error('the benchmark reads CPU time and memory from /proc, so it needs Linux');
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort(new Error('interrupted')));
  const releaseLab = trials.some(({ workload }) => workload.kind === 'lab') ? await useOpenStackLab() : undefined;
  for (const [index, options] of trials.entries()) {
    const { workload, contender, run, flags = [] } = options;
    say(`[${index + 1}/${trials.length}] ${workload.name}, ${contender}, run ${run}`);
    const trial: Trial = {
      workload: workload.name,
      contender,
      run,
      flags: [...flags],
      hardware: hardware(),
      note,
      phases: {},
    };
    try {
      for await (const [phase, result] of runTrial({
        ...options,
        signal: interrupted.signal,
        progress: showProgress,
      })) {
        showMeasurement(phase, result);
        trial.phases[phase] = result;
        saveTrial(file, trial);
      }
    } catch (error) {
      say(`error: ${messageOf(error)}`);
      process.exitCode = 1;
    }
    if (interrupted.signal.aborted) break;
  }
  await releaseLab?.();
}

async function bench(named: Workload[], options: Options): Promise<void> {
  const path = (name: string): string => join(options.output, name);
  const trials = options.report ? [] : plan(named.length > 0 ? named : DEFAULT_WORKLOADS.map(parseWorkload), options);
  // Unreadable results are better found now than after the first phase.
  readTrials(path('results.json'));
  mkdirSync(options.output, { recursive: true });
  if (trials.length > 0) await runAll(trials, path('results.json'), options.note);

  const results = readTrials(path('results.json'));
  if (results.length === 0) throw new Error(`there are no results in ${options.output}`);
  writeFileSync(path('chart.svg'), chart(results, options.peerName));
  console.log(table(results, options.peerName));
  say(`The figures are in ${path('results.json')}, and the chart is ${path('chart.svg')}.`);
}

const OPTIONAL_PHASES = PHASES.filter((phase) => !['cluster', 'alone', 'create'].includes(phase));

await runMain(() =>
  new Command('npm run bench --')
    .description('Measures the manager from outside, beside bare API calls (the floor) and another manager (the peer).')
    .argument(
      '[workload...]',
      `what to run (default: ${DEFAULT_WORKLOADS.join(' ')})`,
      (name, earlier?: Workload[]) => [...(earlier ?? []), parseWorkload(name)],
    )
    .option(
      '--peer <program>',
      "another manager that takes CAPO's flags; it runs with its defaults, and with limits raised",
    )
    .option('--peer-components <file>', "the peer's CRDs, RBAC, webhooks and Deployment, and any CRD that it needs")
    .option('--peer-name <name>', 'what the table and chart call the peer', 'CAPO')
    .addOption(new Option('--only <contender...>', 'leave the other contenders out').choices(CONTENDERS))
    .addOption(new Option('--skip <phase...>', 'leave these phases out').choices(OPTIONAL_PHASES))
    .addOption(
      new Option('--limit <duration>', 'cut a phase off after this long')
        .argParser(parseDuration)
        .default(parseDuration('30m'), '30m'),
    )
    .option('--runs <n>', 'how often to run each trial; the table has the median', integerIn(1, 99), 3)
    .option('--flag <flag>', 'a flag for capo-ts run; may be repeated', (flag, earlier?: string[]) => [
      ...(earlier ?? []),
      flag,
    ])
    .option('--note <text>', 'a remark to keep with these results')
    .option('--output <directory>', 'where the results go, beside those of earlier runs', 'out/bench')
    .option('--report', 'run nothing, and make the table and chart from the saved results')
    .addHelpText('after', HELP)
    .action(bench)
    .parseAsync(),
);
