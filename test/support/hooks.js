import { writeFileSync } from 'node:fs';
import { config } from 'chai';

// The default of 40 characters hides the value that an assertion failed on.
config.truncateThreshold = 600;

// Kubernetes and Cluster API inherit this, and otherwise spend a fifth of their time collecting garbage.
process.env.GOGC ??= '300';

/** Mocha's runner, once the run has begun. */
export let runner;

const closingTasks = [];

/** Has the run wait for `task` after its last test. */
export function beforeExit(task) {
  closingTasks.push(task);
}

const failures = [];

export function mochaGlobalSetup() {
  runner = this;
  runner.on('fail', (test, error) => failures.push(`${test.fullTitle()}: ${error?.message}`));
}

export async function mochaGlobalTeardown() {
  const { TEST_RESULTS_FILE } = process.env;
  if (TEST_RESULTS_FILE) writeFileSync(TEST_RESULTS_FILE, JSON.stringify({ passes: runner.stats.passes, failures }));
  for (const task of closingTasks) await task();
}
