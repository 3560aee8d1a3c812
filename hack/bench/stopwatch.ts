import { setTimeout as delay } from 'node:timers/promises';
import type { Measurement } from './results.js';
import { machineCpuSeconds, ownCpuSeconds } from './usage.js';

const LOOK_EVERY_MS = 25;

/** Something to be timed: `start` sets it off, and it is over when `done` has reached `of`. */
export interface Race {
  start?: () => Promise<unknown>;
  done: () => number | Promise<number>;
  of: number;
}

export interface Rules {
  limitMs: number;
  /** Ends a race by throwing. */
  signal: AbortSignal;
  progress?: (done: number, of: number, seconds: number) => void;
}

export async function time({ start, done, of }: Race, { limitMs, signal, progress }: Rules): Promise<Measurement> {
  const before = { at: performance.now(), machine: machineCpuSeconds(), own: ownCpuSeconds() };
  const failed = new AbortController();
  start?.().catch((error: unknown) => failed.abort(error));
  for (;;) {
    signal.throwIfAborted();
    failed.signal.throwIfAborted();
    const reached = await done();
    const seconds = (performance.now() - before.at) / 1000;
    progress?.(reached, of, seconds);
    if (reached >= of || seconds * 1000 > limitMs) {
      return {
        seconds,
        cutOff: reached < of || undefined,
        machineCpuSeconds: machineCpuSeconds() - before.machine,
        benchmarkCpuSeconds: ownCpuSeconds() - before.own,
      };
    }
    await delay(LOOK_EVERY_MS);
  }
}
