import { setMaxListeners } from 'node:events';
import { messageOf } from '../../runtime/errors.js';
import { adminClient } from '../lab/kubelet.js';
import type { Settings } from '../sim/settings.js';
import { openCloud, type CountedCloud } from './cloud.js';
import { Fleet } from './fleet.js';
import { floorRaces } from './floor.js';
import { phases, type Scene } from './phases.js';
import type { Contender, Measurement } from './results.js';
import { Stage, type Peer } from './stage.js';
import { time, type Rules } from './stopwatch.js';
import type { Phase, Workload } from './workload.js';

/** No other manager is known to follow migrations or to pass labels on. */
const OURS_ALONE: Phase[] = ['migrate', 'relabel'];

export interface TrialOptions {
  workload: Workload;
  contender: Contender;
  peer?: Peer;
  /** For the manager. */
  flags?: readonly string[];
  /** For each phase but the rest. */
  limitMs: number;
  /** Changes to the simulated cloud. */
  settings?: Partial<Settings>;
  signal?: AbortSignal;
  progress?: (phase: Phase, ...state: Parameters<NonNullable<Rules['progress']>>) => void;
}

type Outcomes = AsyncGenerator<[Phase, Measurement]>;

/** Runs one contender through a workload, on a control plane and in projects of its own. A cut-off phase is the last. */
export async function* runTrial(options: TrialOptions): Outcomes {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, options.signal ?? over.signal]);
  setMaxListeners(0, signal);
  const rulesFor = (phase: Phase): Rules => ({
    limitMs: phase === 'rest' ? Infinity : options.limitMs,
    signal,
    progress: (...state) => options.progress?.(phase, ...state),
  });
  const cloud = await openCloud(options.workload, options.settings);
  try {
    const run = options.contender === 'floor' ? runFloor : runManager;
    for await (const [phase, measurement] of run(options, cloud, signal, rulesFor)) {
      yield [phase, measurement];
      if (measurement.cutOff) return;
    }
  } finally {
    over.abort();
    await cloud.close();
  }
}

async function* runFloor(
  { workload }: TrialOptions,
  cloud: CountedCloud,
  signal: AbortSignal,
  rulesFor: (phase: Phase) => Rules,
): Outcomes {
  const races = await floorRaces(cloud, workload, signal);
  for (const phase of workload.phases) {
    if (phase === 'create' || phase === 'delete') yield [phase, await time(races[phase], rulesFor(phase))];
  }
}

async function* runManager(
  { workload, peer, flags = [] }: TrialOptions,
  cloud: CountedCloud,
  signal: AbortSignal,
  rulesFor: (phase: Phase) => Rules,
): Outcomes {
  const stage = await Stage.start(workload, cloud, flags, peer);
  const kube = await adminClient(stage.plane);
  try {
    const fleet = new Fleet(kube, workload, signal);
    await fleet.open(cloud.accounts);
    for (const phase of workload.phases) {
      if (peer && OURS_ALONE.includes(phase)) continue;
      const readyPath = peer ? '/readyz' : '/syncedz';
      const scene: Scene = { workload, stage, fleet, cloud, readyPath, time: (race) => time(race, rulesFor(phase)) };
      yield [phase, await phases[phase](scene)];
    }
  } catch (cause) {
    if (signal.aborted) throw cause;
    const tail = stage.manager.log().trimEnd().split('\n').slice(-10).join('\n');
    throw new Error(`${messageOf(cause)}\nThe manager's log ends:\n${tail}`, { cause });
  } finally {
    await Promise.all([kube.close(), stage.stop()]);
  }
}
