import { total, type Measurement } from './results.js';

const { stderr } = process;
const CLEAR_LINE = stderr.isTTY ? '\r\x1b[K' : '';
const EVERY_MS = stderr.isTTY ? 200 : 15_000;

let shownAt = 0;

export function say(line: string): void {
  shownAt = performance.now();
  stderr.write(`${CLEAR_LINE}${line}\n`);
}

/** Rewrites one line on a terminal, and elsewhere adds one now and then. */
export function showProgress(phase: string, done: number, of: number, seconds: number): void {
  if (performance.now() - shownAt < EVERY_MS) return;
  shownAt = performance.now();
  stderr.write(`${CLEAR_LINE}  ${phase.padEnd(8)}${done} of ${of}, ${seconds.toFixed(0)} s${stderr.isTTY ? '' : '\n'}`);
}

export function showMeasurement(phase: string, measurement: Measurement): void {
  const {
    seconds,
    aftermathSeconds = 0,
    cutOff,
    requests,
    kubernetesWrites,
    cpuSeconds = 0,
    peakMiB = 0,
  } = measurement;
  const figures = [`${cutOff ? 'cut off after ' : ''}${seconds.toFixed(1)} s`];
  if (aftermathSeconds >= 1) figures.push(`quiet ${aftermathSeconds.toFixed(1)} s later`);
  if (requests) {
    figures.push(`${total(requests)} requests`, `${total(kubernetesWrites)} Kubernetes writes`);
    figures.push(`${cpuSeconds.toFixed(1)} s of CPU`, `${peakMiB.toFixed(0)} MiB`);
  }
  say(`  ${phase.padEnd(8)}${figures.join(', ')}`);
}
