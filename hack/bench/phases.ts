import { setTimeout as delay } from 'node:timers/promises';
import { keyOf } from '../../runtime/objects.js';
import { fetchText } from '../lab/processes.js';
import type { Request } from '../proxy/exchange.js';
import { hang as neverAnswer } from '../proxy/faults.js';
import type { CountedCloud } from './cloud.js';
import { TEAM_LABEL, type Fleet, type Member } from './fleet.js';
import type { Measurement } from './results.js';
import type { Stage } from './stage.js';
import type { Race } from './stopwatch.js';
import type { Phase, Workload } from './workload.js';

/** A manager that has just started may be silent for some seconds, and has then still to look at its objects. */
const QUIET_AFTER_RESTART_MS = 10_000;

/** More than any manager has workers for machines. */
const HANGING_MACHINES = 150;

export interface Scene {
  workload: Workload;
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

/** From its apply until it is provisioned. */
function addMachine({ fleet, time }: Scene, machine: Member): Promise<Measurement> {
  return time({ start: () => fleet.applyMachines([machine]), done: () => Number(fleet.isProvisioned(machine)), of: 1 });
}

/** The neighbour gets a machine while the manager has nothing else to do. */
async function alone(scene: Scene): Promise<Measurement> {
  const machine = scene.fleet.machineOf(-1, 'alone');
  await scene.fleet.prepare([machine]);
  const measurement = await scene.stage.account(() => addMachine(scene, machine));
  return { ...measurement, newMachineSeconds: measurement.seconds };
}

/** If there is a neighbour, it gets a machine once half of the others have been applied. */
async function create(scene: Scene): Promise<Measurement> {
  const { workload, stage, fleet, cloud, time } = scene;
  const { machines } = fleet;
  const newcomers = workload.neighbour ? [fleet.machineOf(-1, 'beside-a-burst')] : [];
  await fleet.prepare([...machines, ...newcomers]);
  const of = fleet.provisionedMachines + machines.length + newcomers.length;
  const addNewcomer = async (machine: Member) => {
    await time({ done: () => fleet.existingMachines, of: machines.length / 2 });
    return addMachine(scene, machine);
  };
  const measurement = await stage.account(async () => {
    const all = time({ start: () => fleet.applyMachines(machines), done: () => fleet.provisionedMachines, of });
    const [created, added] = await Promise.all([all, ...newcomers.map(addNewcomer)]);
    return { ...created, newMachineSeconds: added?.seconds };
  });
  return { ...measurement, ...useOfLimit(cloud.traffic.requests) };
}

/** The first project's requests get no answer, while its label changes and it scales up. Then the neighbour gets a machine. */
async function hang(scene: Scene): Promise<Measurement> {
  const { fleet, cloud } = scene;
  const stuck = Array.from({ length: HANGING_MACHINES }, (_, index) => fleet.machineOf(0, `stuck-${index}`));
  const machine = fleet.machineOf(-1, 'beside-a-hang');
  await fleet.prepare([...stuck, machine]);
  cloud.traffic.intercept({ project: fleet.clusters[0]?.namespace }, neverAnswer());
  await Promise.all([fleet.relabel('api'), fleet.applyMachines(stuck)]);
  const measurement = await addMachine(scene, machine);
  return { ...measurement, newMachineSeconds: measurement.seconds };
}

function rest({ workload, stage, time }: Scene): Promise<Measurement> {
  const began = performance.now();
  const done = () => Math.floor((performance.now() - began) / 1000);
  return stage.account(() => time({ done, of: workload.restMinutes * 60 }), { quietMs: 0 });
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
  const newcomer = fleet.machineOf(0, 'newcomer');
  const relabelled = (): number =>
    servers.filter(
      ({ tags, metadata }) =>
        tags.includes(`${TEAM_LABEL}=api`) && !tags.includes(`${TEAM_LABEL}=web`) && metadata[TEAM_LABEL] === 'api',
    ).length;

  await fleet.prepare([newcomer]);
  const measurement = await stage.account(async () => {
    const [all, added] = await Promise.all([
      time({ start: () => fleet.relabel('api'), done: relabelled, of: servers.length }),
      time({ done: relabelled, of: 1 }).then(() => addMachine(scene, newcomer)),
    ]);
    return { ...all, cutOff: all.cutOff ?? added.cutOff, newMachineSeconds: added.seconds };
  });
  const gone = () => Number(!fleet.openStackMachines.get(keyOf(newcomer)));
  await stage.account(() => time({ start: () => fleet.deleteMachines([newcomer]), done: gone, of: 1 }));
  return measurement;
}

function restart({ stage, readyPath, time }: Scene): Promise<Measurement> {
  const { manager } = stage;
  const ready = () =>
    fetchText(manager.healthUrl + readyPath).then(
      () => 1,
      () => 0,
    );
  const stopAndStart = async () => {
    await manager.stop('SIGTERM');
    return time({ start: () => manager.start(), done: ready, of: 1 });
  };
  return stage.account(stopAndStart, { quietMs: QUIET_AFTER_RESTART_MS });
}

function remove({ stage, fleet, time }: Scene): Promise<Measurement> {
  const { machines } = fleet;
  const done = () => machines.length - fleet.existingMachines;
  return stage.account(() => time({ start: () => fleet.deleteMachines(machines), done, of: machines.length }));
}

export const phases: Record<Phase, (scene: Scene) => Promise<Measurement>> = {
  cluster,
  alone,
  create,
  hang,
  rest,
  migrate,
  relabel,
  restart,
  delete: remove,
};
