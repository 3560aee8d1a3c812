import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { KubeAccess } from './control-plane.js';
import { ROOT } from './paths.js';
import { isAlive } from './processes.js';

export const KEPT_DIRECTORY = join(ROOT, 'out/lab');
const RECORD = join(KEPT_DIRECTORY, 'lab.json');

const recordSchema = z.object({
  keeper: z.number(),
  borrower: z.number().optional(),
  planes: z.array(
    z.object({ url: z.string(), kubeconfig: z.string(), directory: z.string(), certDirectory: z.string() }),
  ),
});

/** Control planes that a process, the keeper, holds up between test runs. */
export type KeptLab = z.infer<typeof recordSchema>;

export function recordKeptLab(lab: KeptLab): void {
  mkdirSync(KEPT_DIRECTORY, { recursive: true });
  writeFileSync(RECORD, JSON.stringify(lab));
}

export function keptLab(): KeptLab | undefined {
  if (!existsSync(RECORD)) return undefined;
  const lab = recordSchema.parse(JSON.parse(readFileSync(RECORD, 'utf8')));
  // The folders go with the keeper, which tells it from a later process with the same id.
  return isAlive(lab.keeper) && lab.planes.every(({ kubeconfig }) => existsSync(kubeconfig)) ? lab : undefined;
}

/** The kept control planes, for as long as this process lives; none if another run has them. */
export function borrowKeptPlanes(): KubeAccess[] {
  const lab = keptLab();
  if (!lab || (lab.borrower !== undefined && isAlive(lab.borrower))) return [];
  recordKeptLab({ ...lab, borrower: process.pid });
  return lab.planes;
}
