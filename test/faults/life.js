import { play } from './run.js';

const TRACE_LINES = 60;

/**
 * A test on the rig's clock: `life(title, { features, cloud, release, syncPeriodMs }, async (run) => {})`. Afterwards the cluster is
 * deleted, and the test fails unless all that is ours goes and all that is the strangers' stays as it was.
 */
export function life(title, { features = { endpoint: 'floating IP' }, ...options }, script) {
  it(title, async () => {
    const whole = async (run) => {
      await script(run);
      await run.cluster.prune();
      await run.converge();
    };
    const { failure, trace } = await play(features, whole, options);
    if (failure) throw new Error([failure, ...trace.slice(-TRACE_LINES)].join('\n'));
  });
}

/** Brings up the cluster, and one machine `m` if it is described. */
export async function up(run, machine, clusterSpec) {
  await run.cluster.create(clusterSpec);
  if (machine) await run.cluster.addMachine('m', machine);
  await run.until(async () => {
    for (const [kind, name] of run.cluster.objects()) {
      const { conditions = [] } = (await run.rig.get(kind, name)).status ?? {};
      const unmet = conditions.find(({ type, status }) => type !== 'Paused' && status !== 'True');
      if (unmet || !conditions.some(({ type }) => type === 'TagsSynced'))
        throw new Error(`${kind} ${name} is not up: ${unmet?.message}`);
    }
  });
  await run.wait(5000);
}

/** Moves or restores the objects: `meanwhile` runs, and the next manager finds no status. */
export function restore(run, meanwhile = () => undefined) {
  return run.rig.whileStopped(async () => {
    const result = await meanwhile();
    await run.cluster.loseStatus();
    return result;
  });
}

/** The creates and deletes that the manager makes while `action` runs, and for two minutes after. */
export async function createsAndDeletes(run, action) {
  const earlier = run.rig.cloudWrites.length;
  await action();
  await run.wait(120_000);
  return run.rig.cloudWrites.slice(earlier).filter((name) => /^\S+ (POST|DELETE) (?!.*\/(metadata|tags)\b)/.test(name));
}

/** `owner` is a kind and a name. It gives an empty object if there is no such condition. */
export const conditionOf = async ({ rig }, owner, type) =>
  (await rig.get(...owner)).status?.conditions?.find((each) => each.type === type) ?? {};

/** Lets time pass, and gives the requests that the manager has sent to the cloud meanwhile. */
export async function requestsIn(run, ms, matches = () => true) {
  const { choose } = run;
  const seen = [];
  run.choose = (request) => {
    if (request.service !== 'kubernetes' && matches(request)) seen.push(`${request.method} ${request.route}`);
    return choose(request);
  };
  await run.wait(ms);
  run.choose = choose;
  return seen;
}

/** Damage is found latest if it is done just after a poll. */
export async function untilJustAfterPoll(run) {
  let polled = false;
  run.choose = ({ method, path }) => void (polled ||= method === 'GET' && path === '/routers');
  while (!polled) await run.wait(1000);
  run.choose = () => undefined;
}
