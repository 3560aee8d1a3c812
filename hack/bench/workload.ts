import { InvalidArgumentError } from 'commander';

/** In the order in which they run. Every trial starts with a cluster and its machines. */
export const PHASES = ['cluster', 'create', 'rest', 'migrate', 'relabel', 'restart', 'delete'] as const;
export type Phase = (typeof PHASES)[number];

const KINDS = {
  lab: ['cluster', 'create', 'delete'],
  sim: ['cluster', 'create', 'migrate', 'relabel', 'restart', 'delete'],
  rest: ['cluster', 'create', 'rest'],
  limited: ['cluster', 'create'],
} satisfies Record<string, Phase[]>;

export const DEFAULT_WORKLOADS = 'lab:1 lab:20 lab:100 sim:1000 limited:300 rest:20 rest:1000 sim:10000'.split(' ');

export const SIMULATED = { latencyMs: 30, buildMs: 10_000, deleteMs: 1000, migrateMs: 1000 };
export const REQUESTS_PER_SECOND = 20;
export const REST_MS = 600_000;

export interface Workload {
  /** Such as `sim:1000`. */
  name: string;
  kind: keyof typeof KINDS;
  machines: number;
  clusters: number;
  projects: number;
  /** Whether Cluster API's manager runs. With many machines it would be what is measured, so we do its part. */
  clusterApi: boolean;
  phases: readonly Phase[];
}

const isKind = (text: string): text is Workload['kind'] => Object.hasOwn(KINDS, text);

export function parseWorkload(name: string): Workload {
  const [, kind = '', size] = /^(\w+):([1-9]\d{0,4})$/.exec(name) ?? [];
  if (!isKind(kind)) {
    const kinds = Object.keys(KINDS).join(', ');
    throw new InvalidArgumentError(`Give a kind (${kinds}) and 1 to 99999 machines, such as sim:1000.`);
  }
  const machines = Number(size);
  const clusters = machines > 1000 ? Math.ceil(machines / 100) : 1;
  const projects = Math.ceil(clusters / 5);
  // One machine moves, or one cluster's label changes, so these say nothing new about many clusters.
  const phases = KINDS[kind].filter((phase) => clusters === 1 || !['migrate', 'relabel', 'restart'].includes(phase));
  return { name, kind, machines, clusters, projects, clusterApi: machines <= 100, phases };
}
