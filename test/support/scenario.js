// Mocha runs one test at a time, and these tests mostly wait. So the first scenario that mocha reaches starts them all,
// a few at a time, and each of mocha's tests only collects its own outcome. Mocha's hooks therefore mean nothing to a
// scenario: all that it needs is in its world.

import { join, sep } from 'node:path';
import { hasAdministrator } from './clouds.js';
import { beforeExit, runner } from './hooks.js';
import { World } from './world.js';

const STEP_TIMEOUT_MS = 900_000;

const stories = [];
let everything;

function isSelected({ test }) {
  return runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
}

function isUnder({ file }, ...directories) {
  return file.includes(join(sep, 'test', ...directories, sep));
}

function withDeadline(work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, STEP_TIMEOUT_MS, new Error(`not finished after ${STEP_TIMEOUT_MS / 1000} s`));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function play({ options, steps, realCloud }) {
  const wanted = steps.slice(0, steps.findLastIndex(isSelected) + 1);
  const world = new World({ ...options, realCloud });
  let failure;
  for (const step of wanted) {
    if (failure) {
      step.settle({ error: failure });
      continue;
    }
    try {
      if (step === wanted[0]) await world.open();
      await withDeadline(Promise.resolve(world).then(step.body));
      // The tests of the API apply generated objects, which would set most fields by chance.
      if (isUnder(step.test, 'integration', 'provider')) world.passed();
      step.settle({ notes: world.notes.splice(0) });
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      await world.explain(error);
      failure = isSelected(step) ? new Error(`not run, since "${step.test.title}" failed`) : error;
      step.settle({ error });
    }
  }
  await world.close().catch((error) => console.error(`could not clean up ${world.namespace}:`, error));
}

function playAll() {
  const waiting = stories.filter(({ steps }) => steps.some(isSelected));
  waiting.sort((a, b) => Number(b.options?.long ?? false) - Number(a.options?.long ?? false));
  const realCloud = waiting.some((each) => each.realCloud);
  // Without an administrator there is only one project, and the tests compare its content.
  const width = realCloud && !hasAdministrator ? 1 : Number(process.env.TEST_CONCURRENCY) || (realCloud ? 3 : 8);
  const player = async () => {
    while (waiting.length > 0) await play(waiting.shift());
  };
  return Promise.all(Array.from({ length: width }, player));
}

/** Resolves when every scenario and story of this run has ended. */
export function everyScenario() {
  return (everything ??= playAll());
}

beforeExit(() => everything);

function register(options, define) {
  const steps = [];
  define((title, body) => {
    let settle;
    const outcome = new Promise((resolve) => (settle = resolve));
    const test = it(title, async () => {
      everyScenario();
      const { error, notes } = await outcome;
      if (error) throw error;
      for (const note of notes) console.log(`      ${note}`);
    });
    test.timeout(0).slow(Infinity);
    steps.push({ test, body, settle });
  });
  stories.push({ options, steps, realCloud: isUnder(steps[0].test, 'e2e') });
}

/**
 * A test with a world of its own (see world.js): `scenario(title, [options], async (t) => {})`.
 * Under test/e2e/ its cloud is real, and elsewhere simulated. With the option `long` it is among the first to start.
 */
export function scenario(title, ...rest) {
  const body = rest.pop();
  register(rest[0], (step) => step(title, body));
}

/**
 * Tests that share one world and run in order: `story(title, [options], (step) => { step(title, async (t) => {}) })`.
 * A step that fails also fails those after it.
 */
export function story(title, ...rest) {
  const define = rest.pop();
  describe(title, () => register(rest[0], define));
}
