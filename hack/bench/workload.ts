import { InvalidArgumentError } from 'commander';

/** In the order in which they run. Every trial starts with its clusters and their machines. */
export const PHASES = [
  'cluster',
  'alone',
  'create',
  'hang',
  'rest',
  'migrate',
  'relabel',
  'restart',
  'delete',
] as const;
export type Phase = (typeof PHASES)[number];

export const DEFAULT_WORKLOADS = [
  ...['lab:1', 'lab:20', 'lab:100', 'sim:1000', 'sim:10000', 'limited:300', 'rest:20', 'rest:1000'],
  ...['fleet:200', 'fleet:2000', 'projects:200', 'neighbour:1000'],
];

export const SIMULATED = {
  latencyMs: 30,
  buildMs: 10_000,
  deleteMs: 1000,
  migrateMs: 1000,
  externalCidr: '127.100.0.0/16',
};
export const REQUESTS_PER_SECOND = 20;

type Kind = 'lab' | 'sim' | 'rest' | 'limited' | 'fleet' | 'projects' | 'neighbour';

export interface Workload {
  /** Such as `sim:1000`. */
  name: string;
  kind: Kind;
  machines: number;
  clusters: number;
  projects: number;
  /** Whether each cluster has an application credential of its own, and not its project's password. */
  credentialEach?: boolean;
  /** Whether there is one more cluster, in a project of its own, that gets single machines while the others are busy. */
  neighbour?: boolean;
  /** Whether Cluster API's manager runs. With many machines it would be what is measured, so we do its part. */
  clusterApi: boolean;
  restMinutes: number;
  phases: readonly Phase[];
}

type Shape = Pick<Workload, 'machines' | 'clusters' | 'projects' | 'phases'> & Partial<Workload>;

function ofMachines(machines: number, more: Phase[]): Shape {
  const clusters = machines > 1000 ? Math.ceil(machines / 100) : 1;
  // One machine moves, or one cluster's label changes, so these say nothing new about many clusters.
  const phases = more.filter((phase) => clusters === 1 || !['migrate', 'relabel', 'restart'].includes(phase));
  const projects = Math.ceil(clusters / 5);
  return {
    machines,
    clusters,
    projects,
    clusterApi: machines <= 100,
    phases: ['cluster', 'create', ...phases],
  };
}

const KINDS: Record<Kind, (size: number) => Shape> = {
  lab: (machines) => ofMachines(machines, ['delete']),
  sim: (machines) => ofMachines(machines, ['migrate', 'relabel', 'restart', 'delete']),
  rest: (machines) => ofMachines(machines, ['rest']),
  limited: (machines) => ofMachines(machines, []),
  fleet: (clusters) => ({
    ...{ machines: 2 * clusters, clusters, projects: 1, credentialEach: true },
    phases: ['cluster', 'create', 'rest', 'restart'],
  }),
  projects: (projects) => ({
    ...{ machines: 5 * projects, clusters: projects, projects, credentialEach: true, restMinutes: 30 },
    phases: ['cluster', 'create', 'rest'],
  }),
  neighbour: (machines) => ({
    ...{ machines, clusters: 1, projects: 1, neighbour: true },
    phases: ['cluster', 'alone', 'create', 'hang'],
  }),
};

const isKind = (text: string): text is Kind => Object.hasOwn(KINDS, text);

export function parseWorkload(name: string): Workload {
  const [, kind = '', size] = /^(\w+):([1-9]\d{0,4})$/.exec(name) ?? [];
  if (!isKind(kind)) {
    const kinds = Object.keys(KINDS).join(', ');
    throw new InvalidArgumentError(`Give a kind (${kinds}) and a size of 1 to 99999, such as sim:1000.`);
  }
  return { name, kind, clusterApi: false, restMinutes: 10, ...KINDS[kind](Number(size)) };
}

/** The name of each cluster's project, which is also that of its namespace. */
export function projectsOfClusters({ clusters, projects, neighbour }: Workload): string[] {
  const names = Array.from({ length: clusters }, (_, index) => `bench-${index % projects}`);
  return neighbour ? [...names, 'neighbour'] : names;
}
