import { setTimeout as delay } from 'node:timers/promises';
import { keyOf } from '../../runtime/objects.js';
import { fetchText } from '../lab/processes.js';
import type { Request } from '../proxy/exchange.js';
import type { CountedCloud } from './cloud.js';
import { TEAM_LABEL, type Fleet } from './fleet.js';
import type { Measurement } from './results.js';
import type { Stage } from './stage.js';
import type { Race } from './stopwatch.js';
import { REST_MS, type Phase } from './workload.js';

/** Long enough for a manager that has just started to look at everything, and to poll once. */
const AFTER_RESTART_MS = 10_000;

export interface Scene {
  stage: Stage;
  fleet: Fleet;
  cloud: CountedCloud;
  /** Where the manager answers 200 once it is ready. */
  readyPath: string;
  time: (race: Race) => Promise<Measurement>;
}

function simulatedCloudOf({ cloud }: Scene) {
  if (!cloud.simulated) throw new Error('this phase needs the simulated cloud');
  return cloud.simulated;
}

function useOfLimit(requests: Request[]): Pick<Measurement, 'acceptedPerSecond' | 'refused'> {
  const creates = requests.filter(({ method }) => method === 'POST');
  const [first, last] = [creates[0]?.at ?? 0, creates.at(-1)?.at ?? 0];
  if (first === last) return {};
  const accepted = requests.filter(({ at, status }) => at >= first && at <= last && status !== 429);
  const refused = requests.filter(({ status }) => status === 429).length;
  return { acceptedPerSecond: (accepted.length * 1000) / (last - first), refused };
}

function cluster({ stage, fleet, time }: Scene): Promise<Measurement> {
  return stage.account(() =>
    time({ start: () => fleet.applyClusters(), done: () => fleet.provisionedClusters, of: fleet.clusters.length }),
  );
}

async function create({ stage, fleet, cloud, time }: Scene): Promise<Measurement> {
  const { machines } = fleet;
  await fleet.prepare(machines);
  const measurement = await stage.account(() =>
    time({ start: () => fleet.applyMachines(machines), done: () => fleet.provisionedMachines, of: machines.length }),
  );
  return { ...measurement, ...useOfLimit(cloud.traffic.requests) };
}

function rest({ stage, time }: Scene): Promise<Measurement> {
  const began = performance.now();
  return stage.account(() => time({ done: () => Math.floor((performance.now() - began) / 1000), of: REST_MS / 1000 }));
}

/** Timed from the moment at which Nova shows the new host. */
async function migrate(scene: Scene): Promise<Measurement> {
  const { stage, fleet, time } = scene;
  const cloud = simulatedCloudOf(scene);
  const [machine] = fleet.machines;
  const [server] = cloud.state.servers.where({ name: machine?.name });
  if (!machine || !server) throw new Error('there is no server to migrate');
  const before = await fleet.hostOf(machine);
  return stage.account(async () => {
    // The worst moment is just after a list, and the worst migration one that no list sees under way.
    const lists = (): number => cloud.traffic.counts()['compute GET /servers/detail'] ?? 0;
    await time({ done: lists, of: 1 });
    await delay(2 * cloud.settings.latencyMs);
    const host = cloud.migrate(server.id);
    await time({ done: () => Number(server.host === host), of: 1 });
    return time({ done: async () => Number(![before, undefined].includes(await fleet.hostOf(machine))), of: 1 });
  });
}

/** A machine is added as soon as the first server has the new label, and removed again afterwards. */
async function relabel(scene: Scene): Promise<Measurement> {
  const { stage, fleet, time } = scene;
  const servers = simulatedCloudOf(scene).state.servers.all();
  const newcomers = fleet.machines.slice(0, 1).map((machine) => ({ ...machine, name: 'newcomer' }));
  const relabelled = (): number =>
    servers.filter(
      ({ tags, metadata }) =>
        tags.includes(`${TEAM_LABEL}=api`) && !tags.includes(`${TEAM_LABEL}=web`) && metadata[TEAM_LABEL] === 'api',
    ).length;
  const addMachine = async (): Promise<Measurement> => {
    await time({ done: relabelled, of: 1 });
    const done = () => fleet.provisionedMachines - servers.length;
    return time({ start: () => fleet.applyMachines(newcomers), done, of: newcomers.length });
  };

  await fleet.prepare(newcomers);
  const measurement = await stage.account(async () => {
    const [all, added] = await Promise.all([
      time({ start: () => fleet.relabel('api'), done: relabelled, of: servers.length }),
      addMachine(),
    ]);
    return { ...all, cutOff: all.cutOff ?? added.cutOff, newMachineSeconds: added.seconds };
  });
  const gone = () => newcomers.filter((machine) => !fleet.openStackMachines.get(keyOf(machine))).length;
  await stage.account(() => time({ start: () => fleet.deleteMachines(newcomers), done: gone, of: newcomers.length }));
  return measurement;
}

function restart({ stage, readyPath, time }: Scene): Promise<Measurement> {
  const { manager } = stage;
  const ready = () =>
    fetchText(manager.healthUrl + readyPath).then(
      () => 1,
      () => 0,
    );
  return stage.account(async () => {
    await manager.stop('SIGTERM');
    const measurement = await time({ start: () => manager.start(), done: ready, of: 1 });
    await delay(AFTER_RESTART_MS);
    return measurement;
  });
}

function remove({ stage, fleet, time }: Scene): Promise<Measurement> {
  const { machines } = fleet;
  const done = () => machines.length - fleet.existingMachines;
  return stage.account(() => time({ start: () => fleet.deleteMachines(machines), done, of: machines.length }));
}

export const phases: Record<Phase, (scene: Scene) => Promise<Measurement>> = {
  cluster,
  create,
  rest,
  migrate,
  relabel,
  restart,
  delete: remove,
};
