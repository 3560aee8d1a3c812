import { total, type Contender, type Measurement, type Trial } from './results.js';
import { parseWorkload, type Phase } from './workload.js';

export interface Figure {
  value: number;
  /** The run was cut off, so the truth is larger. */
  atLeast?: boolean;
}

/** Reads one figure from a trial, if the trial has it. */
export type Reading = (trial: Trial) => Figure | undefined;

type Pick = (measurement: Measurement) => number | undefined;

function sum(pick: Pick, phases: Phase[], counted = true): Reading {
  return (trial) => {
    const measurements = phases.flatMap((phase) => trial.phases[phase] ?? []);
    const values = measurements.flatMap((measurement) => pick(measurement) ?? []);
    const atLeast = measurements.some(({ cutOff, restless }) => cutOff ?? (counted && restless));
    if (values.length === 0 || (values.length < phases.length && !atLeast)) return undefined;
    return { value: values.reduce((a, b) => a + b), atLeast };
  };
}

export const field = (phase: Phase, name: 'newMachineSeconds' | 'acceptedPerSecond' | 'refused'): Reading =>
  sum((measurement) => measurement[name], [phase]);

/** Until the phase reached its goal, such as a Machine's new label or a manager that has synced. */
export const secondsToGoal = (phase: Phase): Reading => sum((measurement) => measurement.seconds, [phase], false);

/** Until the manager's last write, which may come after the goal. */
export const seconds = (phase: Phase): Reading =>
  sum((measurement) => measurement.seconds + (measurement.aftermathSeconds ?? 0), [phase]);

export const requests = (phases: Phase | Phase[], keys?: RegExp): Reading =>
  sum((measurement) => measurement.requests && total(measurement.requests, keys), [phases].flat());

export const writes = (phase: Phase, keys?: RegExp): Reading =>
  sum(({ kubernetesWrites }) => kubernetesWrites && total(kubernetesWrites, keys), [phase]);

export const cpuMsIn = (phases: Phase[]): Reading => sum(({ cpuSeconds }) => cpuSeconds && cpuSeconds * 1000, phases);

export const cpuMs = cpuMsIn(['create', 'delete']);

/** How much longer than on an idle manager a single machine took, from its apply until it was provisioned. */
export const delayOfNeighbour =
  (phase: Phase): Reading =>
  (trial) => {
    const [busy, idle] = [field(phase, 'newMachineSeconds')(trial), field('alone', 'newMachineSeconds')(trial)];
    return busy && idle && { ...busy, value: busy.value - idle.value };
  };

export const peakMiB: Reading = ({ phases }) => {
  const peaks = Object.values(phases).flatMap(({ peakMiB }) => peakMiB ?? []);
  const atLeast = Object.values(phases).some(({ cutOff }) => cutOff);
  return peaks.length > 0 ? { value: Math.max(...peaks), atLeast } : undefined;
};

export const scaled = (figure: Figure | undefined, factor: number): Figure | undefined =>
  figure && { ...figure, value: figure.value * factor };

export const perMachine =
  (read: Reading): Reading =>
  (trial) =>
    scaled(read(trial), 1 / parseWorkload(trial.workload).machines);

export const perCluster =
  (read: Reading): Reading =>
  (trial) =>
    scaled(read(trial), 1 / parseWorkload(trial.workload).clusters);

/** The median of the runs. Of an even number, it is the larger of the two in the middle. */
export function figureOf(trials: Trial[], workload: string, contender: Contender, read: Reading): Figure | undefined {
  const runs = trials.filter((each) => each.workload === workload && each.contender === contender);
  const figures = runs.flatMap((trial) => read(trial) ?? []).sort((a, b) => a.value - b.value);
  return figures[Math.floor(figures.length / 2)];
}

/** Three digits, but all of a whole number's. */
export function formatNumber(value: number): string {
  return value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}
