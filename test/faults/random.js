import fc from 'fast-check';
import { loseReply, refuse } from '#hack/proxy/faults.js';
import { VOLUMES } from './cluster.js';
import { DISTURBANCES, holdWatches, late } from './disturbances.js';
import { SETTLE_MS } from './rig.js';
import { play } from './run.js';

const MOST_MACHINES = 3;

const pick = (items, n) => items[n % items.length];
const servers = (run) =>
  run.ours().filter(({ kind, status, task }) => kind === 'servers' && status === 'ACTIVE' && !task);

/** What a storm may do to one request. A read has nothing to apply late. */
const WEATHER = [
  () => refuse(503),
  () => refuse(500),
  () => refuse(429, { retryAfter: 2 }),
  () => loseReply(),
  () => loseReply(502),
  (run, n, write) => (write ? late(run, 100 + (n % (SETTLE_MS - 5000))) : refuse(504)),
  (run, n, write) => (write && n % 3 === 0 ? DISTURBANCES['killed after'](run) : refuse(503)),
];

/** Each gets the run, and a number to make its choices with. */
const STEPS = {
  addMachine({ cluster }, n) {
    if (cluster.machines.size >= MOST_MACHINES) return undefined;
    const [controlPlane, volumes, trunk, pooled] = [1, 2, 4, 8].map((bit) => Boolean(n & bit));
    // A port takes one floating IP, and without a load balancer or a VIP the control plane's is the API address.
    const pool = pooled && cluster.features.pool && !(controlPlane && cluster.features.endpoint === 'floating IP');
    return cluster.addMachine(`m${cluster.machineNames.length}`, {
      controlPlane,
      volumes: volumes ? VOLUMES : [],
      trunk,
      pool,
    });
  },
  removeMachine: ({ cluster }, n) => cluster.removeMachine(pick([...cluster.machines.keys()], n)),
  relabel: ({ cluster }, n) =>
    cluster.relabel({ [pick(['team', 'tier', 'cost'], n)]: pick(['a', 'b', 'web', null], n) }),
  toggleBastion: ({ cluster }) => cluster.setBastion(!cluster.features.bastion),
  migrate: (run, n) => servers(run).length > 0 && run.rig.cloud.migrate(pick(servers(run), n).id),
  // Neutron only replaces whole sets, so a request of ours that lands late cannot help losing a stranger's newer tag.
  foreignTag(run, n) {
    for (const resource of run.ours().filter(({ kind }) => kind === 'servers' || kind === 'volumes')) {
      if (!run.strangers.tagsOn(resource.id).includes(`theirs${n % 3}`)) run.strangers.tag(resource, `theirs${n % 3}`);
    }
  },
  namesake: ({ cluster, strangers }, n) => strangers.addMachine(`m${n % (cluster.machineNames.length + 1)}`),
  restoreVolumes: (run) => run.restoreVolumes(),
  revokeTokens: ({ rig }) => rig.cloud.revokeTokens(),
  dropWatches: ({ rig }) => rig.proxy.watches.drop(),
  holdWatches: (run, n) => holdWatches(run, { lose: n % 2 === 0, ms: n % 30_000 }),
  restart: ({ rig }) => rig.kill(),
};

const number = fc.nat(2 ** 30);
const step = fc.record({
  name: fc.constantFrom('addMachine', 'addMachine', 'relabel', ...Object.keys(STEPS)),
  n: number,
  thenWaitMs: fc.constantFrom(0, 0, 500, 2000, 5000, 20_000),
});

const story = fc.record({
  features: fc.record({
    endpoint: fc.constantFrom('load balancer', 'floating IP', 'VIP'),
    bastion: fc.constantFrom(true, false, false),
    serverGroups: fc.boolean(),
    pool: fc.boolean(),
  }),
  tokenMs: fc.constantFrom(20_000, 3_600_000),
  percentDisturbed: fc.constantFrom(2, 5, 10, 20),
  dice: fc.array(number, { minLength: 499, maxLength: 499 }),
  firstMachine: number,
  steps: fc.array(step, { minLength: 5, maxLength: 12 }),
  deletedInTheStorm: fc.constantFrom(true, false, false),
});

/** The seed fixes the steps and the dice. Which request meets which die also depends on real timing. */
export function playSeed(seed) {
  const [{ features, tokenMs, percentDisturbed, dice, firstMachine, steps, deletedInTheStorm }] = fc.sample(
    fc.noBias(story),
    { seed, numRuns: 1 },
  );
  return play(features, async (run) => {
    const { rig, cluster } = run;
    let thrown = 0;
    const storm = (request, write) => {
      const n = pick(dice, thrown++);
      if (n % 100 >= percentDisturbed) return undefined;
      const index = Math.floor(n / 100) % WEATHER.length;
      rig.note(`FAULT ${index} at ${write?.name ?? `${request.service} ${request.method} ${request.route}`}`);
      return WEATHER[index](run, Math.floor(n / 1000), write);
    };
    const calm = async () => {
      rig.note('the faults stop');
      run.choose = () => undefined;
      rig.faultsEndAt = Math.max(rig.faultsEndAt, rig.clock.now());
      await run.converge();
    };

    rig.note(`STORY: ${JSON.stringify(features)}`);
    rig.cloud.settings.tokenMs = tokenMs;
    run.choose = storm;
    await cluster.create();
    await STEPS.addMachine(run, firstMachine);
    await run.wait(firstMachine % 30_000);
    for (const { name, n, thenWaitMs } of steps) {
      rig.note(`STEP: ${name}`);
      await STEPS[name](run, n);
      await run.wait(thenWaitMs);
    }
    if (!deletedInTheStorm) await calm();
    run.choose = storm;
    await cluster.prune();
    await run.wait(30_000);
    await calm();
  });
}
