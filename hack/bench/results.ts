import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf } from '../../runtime/errors.js';
import { PHASES } from './workload.js';

export const CONTENDERS = ['capo-ts', 'floor', 'peer', 'peer-raised'] as const;
export type Contender = (typeof CONTENDERS)[number];

const counts = z.record(z.string(), z.number());
export type Counts = z.infer<typeof counts>;

const measurementSchema = z.object({
  seconds: z.number(),
  /** The time limit ended it, so every figure is a lower bound. */
  cutOff: z.boolean().optional(),
  /** The manager was still at work when the counting ended, so the counts are lower bounds. */
  restless: z.boolean().optional(),
  /** How long after `seconds` the manager made its last write, or its last request that was no poll. */
  aftermathSeconds: z.number().optional(),
  /** These three go on until the manager has fallen quiet, which is after `seconds`. */
  requests: counts.optional(),
  kubernetesWrites: counts.optional(),
  cpuSeconds: z.number().optional(),
  /** The most that the manager's process has held since it started. */
  peakMiB: z.number().optional(),
  /** During `seconds`: that of the whole machine, and of the benchmark with its simulated cloud or proxy. */
  machineCpuSeconds: z.number().optional(),
  benchmarkCpuSeconds: z.number().optional(),
  /** From apply to provisioned, for a single machine that was added during the phase. */
  newMachineSeconds: z.number().optional(),
  /** On a rate-limited cloud, from the first create to the last. */
  acceptedPerSecond: z.number().optional(),
  refused: z.number().optional(),
});
export type Measurement = z.infer<typeof measurementSchema>;

const trialSchema = z.object({
  workload: z.string(),
  contender: z.enum(CONTENDERS),
  /** Which of the repeats it is. */
  run: z.number().default(1),
  flags: z.array(z.string()),
  hardware: z.string(),
  note: z.string().optional(),
  phases: z.partialRecord(z.enum(PHASES), measurementSchema),
});
export type Trial = z.infer<typeof trialSchema>;

export function total(counted: Counts = {}, keys = /^/): number {
  return Object.entries(counted).reduce((sum, [key, count]) => sum + (keys.test(key) ? count : 0), 0);
}

export function readTrials(file: string): Trial[] {
  if (!existsSync(file)) return [];
  try {
    return z.array(trialSchema).parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`${file} does not hold the benchmark's results; remove it or choose another --output\n${reason}`);
  }
}

/** Replaces the same contender's earlier trial of the workload and run, and keeps the rest, so a table can be made in parts. */
export function saveTrial(file: string, trial: Trial): void {
  const others = readTrials(file).filter(
    (old) => old.workload !== trial.workload || old.contender !== trial.contender || old.run !== trial.run,
  );
  const rounded = (_: string, value: unknown): unknown => (typeof value === 'number' ? +value.toFixed(2) : value);
  writeFileSync(file, `${JSON.stringify([...others, trial], rounded, 2)}\n`);
}
