import { writeFileSync } from 'node:fs';

/** Mocha's runner, once the run has begun. */
export let runner;

const closingTasks = [];

/** Has the run wait for `task` after its last test. */
export function beforeExit(task) {
  closingTasks.push(task);
}

export function mochaGlobalSetup() {
  runner = this;
}

export async function mochaGlobalTeardown() {
  if (process.env.TEST_COUNTS_FILE) writeFileSync(process.env.TEST_COUNTS_FILE, JSON.stringify(runner.stats));
  for (const task of closingTasks) await task();
}
