import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '#hack/lab/paths.js';

const DIRECTORY = join(ROOT, 'out/faults');
const TRACE_LINES = 60;

/** Prints each failure as it comes, saves its trace, and fails the test at the end. */
export class Failures {
  #all = [];

  add = ({ title, failure, trace }) => {
    const file = join(DIRECTORY, `${title.replace(/\W+/g, '-').slice(-200)}.txt`);
    mkdirSync(DIRECTORY, { recursive: true });
    writeFileSync(file, [title, failure, ...trace, ''].join('\n'));
    console.log(`      FAILED ${title}\n        ${failure}\n        trace: ${file}`);
    this.#all.push([title, failure, ...trace.slice(-TRACE_LINES)].join('\n'));
  };

  assertNone() {
    if (this.#all.length > 0) throw new Error(`${this.#all.length} failed. The first:\n${this.#all[0]}`);
  }
}
