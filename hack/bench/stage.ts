import { statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { clusterApiComponents } from '../lab/cluster-api.js';
import { installProvider, ourComponents } from '../lab/components.js';
import { auditLogOf, ControlPlane } from '../lab/control-plane.js';
import { installPrograms, startManagementCluster, type ManagementCluster } from '../lab/management-cluster.js';
import { Manager } from '../lab/manager.js';
import { freePort } from '../lab/ports.js';
import type { CountedCloud } from './cloud.js';
import { deploymentIn } from './deployment.js';
import { total, type Measurement } from './results.js';
import { kubernetesWrites, processUsage } from './usage.js';
import type { Workload } from './workload.js';

const QUIET = { forMs: 2000, withinMs: 900_000, lookEveryMs: 100 };

const ALL_BUT_POLLS = /^(?!.* \/servers\/detail$)/;
/** With many projects, one of them is always being polled. */
const WRITES = /^\S+ (?!GET)/;

/** Another provider's manager. */
export interface Peer {
  command: string;
  components: string;
}

async function startWithoutClusterApiManager(components: string): Promise<ManagementCluster> {
  await installPrograms();
  const webhookPort = await freePort();
  const plane = await ControlPlane.start(async (plane) => {
    await Promise.all([
      installProvider(plane, await clusterApiComponents()),
      installProvider(plane, components, webhookPort),
    ]);
  });
  return { plane, webhookPort };
}

/** A control plane with one manager, and what can be seen of that manager from outside. */
export class Stage {
  private constructor(
    readonly plane: ControlPlane,
    readonly manager: Manager,
    private readonly namespace: string,
    private readonly cloud: CountedCloud,
    /** The requests that show that the manager is still at work. */
    private readonly work: RegExp,
  ) {}

  static async start(workload: Workload, cloud: CountedCloud, args: readonly string[], peer?: Peer): Promise<Stage> {
    const components = peer?.components ?? (await ourComponents());
    const { namespace, env } = deploymentIn(components);
    const { plane, webhookPort } = await (workload.clusterApi
      ? startManagementCluster({ components })
      : startWithoutClusterApiManager(components));
    try {
      const manager = await Manager.start(plane, { webhookPort, args, env, peer: peer && { ...peer, namespace } });
      const stage = new Stage(plane, manager, namespace, cloud, workload.projects > 1 ? WRITES : ALL_BUT_POLLS);
      await stage.#fallsQuiet();
      return stage;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  /** Adds what the manager spent on some work, and on all that followed from it. */
  async account(work: () => Promise<Measurement>, { quietMs = QUIET.forMs } = {}): Promise<Measurement> {
    const { manager, cloud } = this;
    const before = { pid: manager.pid, offset: this.#logSize(), ...processUsage(manager.pid) };
    cloud.traffic.reset();
    const measurement = await work();
    const aftermathSeconds = measurement.cutOff ? undefined : quietMs && (await this.#fallsQuiet(quietMs));
    const { cpuSeconds, peakMiB } = processUsage(manager.pid);
    return {
      ...measurement,
      aftermathSeconds,
      restless: (!measurement.cutOff && aftermathSeconds === undefined) || undefined,
      requests: cloud.traffic.counts(),
      kubernetesWrites: await kubernetesWrites(auditLogOf(this.plane), before.offset, this.namespace),
      cpuSeconds: cpuSeconds - (manager.pid === before.pid ? before.cpuSeconds : 0),
      peakMiB,
    };
  }

  async stop(): Promise<void> {
    await Promise.all([this.manager.stop(), this.plane.stop()]);
  }

  #logSize(): number {
    return statSync(auditLogOf(this.plane)).size;
  }

  /**
   * Waits for a stretch with no write to Kubernetes, and no request to the cloud but polls. Gives the
   * seconds until that stretch began, or nothing if none came.
   */
  async #fallsQuiet(forMs = QUIET.forMs): Promise<number | undefined> {
    const activity = (): number => this.#logSize() + total(this.cloud.traffic.counts(), this.work);
    const began = performance.now();
    let last = { at: began, activity: activity() };
    while (last.at - began < QUIET.withinMs) {
      await delay(QUIET.lookEveryMs);
      const now = { at: performance.now(), activity: activity() };
      if (now.activity !== last.activity) last = now;
      else if (now.at - last.at >= forMs) return (last.at - began) / 1000;
    }
    return undefined;
  }
}
