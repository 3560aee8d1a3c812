import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { withProgress } from '../lab/progress.js';

/** Makes `path` anew, unless it was made, to the end, from these same inputs. */
export async function unlessCurrent(
  { path, inputs, activity }: { path: string; inputs: unknown; activity: string },
  make: () => Promise<unknown>,
): Promise<void> {
  const record = `${path}.inputs`;
  const wanted = JSON.stringify(inputs);
  if (existsSync(path) && existsSync(record) && readFileSync(record, 'utf8') === wanted) return;
  rmSync(record, { force: true });
  rmSync(path, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  await withProgress(`${activity} (once)`, make);
  writeFileSync(record, wanted);
}
