// Connects to the API servers of workload clusters, and waits for those that do not answer. The waiting has a queue of
// its own, with a group for each cluster, so that it takes no worker from a reconciler.
import { KubeClient } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import { parseUntrustedKubeconfig } from '../../runtime/kubeconfig.js';
import type { Logger } from '../../runtime/log.js';
import { WorkQueue, type QueueResult } from '../../runtime/queue.js';
import type { Tenants } from '../../runtime/tenant.js';
import { isPaused, type Informers } from './informers.js';
import { isDeleting } from './metadata.js';
import { secrets, secretValue } from './other-kinds.js';

export const CLOUD_CONFIG = { namespace: 'kube-system', name: 'cloud-config' };

const TIMEOUT_MS = 10_000;
/** A new control plane is expected at any moment. One that has been silent for long is not. */
const PROBE = { everyMs: 2000, slowAfterMs: 30 * 60_000, slowEveryMs: 30_000 };
/** Each new error costs a write of the cluster's status. */
const REPORT_EVERY_MS = 15_000;

interface Options {
  kube: KubeClient;
  informers: Informers;
  clock: Clock;
  log: Logger;
  tenants: Tenants;
  beforeWrite?: () => void;
}

interface Outage {
  error: string;
  since: number;
  reportedAt: number;
}

/** Each cluster is named by the key of its Cluster. */
export class WorkloadClusters {
  readonly queue: WorkQueue;
  readonly #outages = new Map<string, Outage>();
  readonly #handlers: ((cluster: string) => void)[] = [];

  constructor(private readonly options: Options) {
    this.queue = new WorkQueue({
      name: 'workload',
      clock: options.clock,
      log: options.log,
      workersPerGroup: 1,
      groupOf: (key) => key,
      work: (cluster, { signal }) => this.#probe(cluster, signal),
    });
  }

  /** The kubeconfig is read each time, so a renewed one is used at once. The caller closes the client. */
  async connect(cluster: string, signal: AbortSignal): Promise<KubeClient> {
    const { kube, clock, tenants, beforeWrite } = this.options;
    const [namespace = '', clusterName = ''] = cluster.split('/');
    const name = `${clusterName}-kubeconfig`;
    const secret = await kube.get(secrets, { namespace, name }, signal);
    const text = secret && secretValue(secret, 'value')?.toString();
    if (!text) throw new Error(`Secret ${name} is missing, or has no key "value"`);
    const tenant = tenants.of(() => [namespace]);
    return new KubeClient(parseUntrustedKubeconfig(text), { clock, tenant, beforeWrite, timeoutMs: TIMEOUT_MS });
  }

  /** Keeps trying a cluster that has just failed with this error, until it answers. */
  waitFor(cluster: string, error: unknown): void {
    const now = this.options.clock.now();
    this.#outages.set(cluster, { error: messageOf(error), since: now, reportedAt: now });
    this.queue.addAfter(cluster, PROBE.everyMs);
  }

  /** Why a cluster is being waited for, if it is. */
  errorOf(cluster: string): string | undefined {
    return this.#outages.get(cluster)?.error;
  }

  /** Calls `handler` whenever `errorOf` has changed by itself. */
  onChange(handler: (cluster: string) => void): void {
    this.#handlers.push(handler);
  }

  async #probe(cluster: string, signal: AbortSignal): Promise<QueueResult | undefined> {
    const outage = this.#outages.get(cluster);
    const error = outage && this.#isNeeded(cluster) ? await this.#tryToRead(cluster, signal) : undefined;
    if (!outage || error === undefined) {
      this.#outages.delete(cluster);
      this.#notify(cluster);
      return undefined;
    }
    const now = this.options.clock.now();
    if (error !== outage.error && now >= outage.reportedAt + REPORT_EVERY_MS) {
      this.#outages.set(cluster, { ...outage, error, reportedAt: now });
      this.#notify(cluster);
    }
    return { requeueAfterMs: now < outage.since + PROBE.slowAfterMs ? PROBE.everyMs : PROBE.slowEveryMs };
  }

  #isNeeded(cluster: string): boolean {
    const { informers } = this.options;
    return informers.openStackClusters
      .byIndex('cluster', cluster)
      .filter((each) => !isDeleting(each) && !isPaused(informers, each))
      .some(({ spec, status }) => spec.workloadCloudConfig ?? status?.workloadCloudConfig);
  }

  /** Returns the error, if there is one. */
  async #tryToRead(cluster: string, signal: AbortSignal): Promise<string | undefined> {
    let workload;
    try {
      workload = await this.connect(cluster, signal);
      await workload.get(secrets, CLOUD_CONFIG, signal);
      return undefined;
    } catch (error) {
      return messageOf(error);
    } finally {
      await workload?.close();
    }
  }

  #notify(cluster: string): void {
    for (const handler of this.#handlers) handler(cluster);
  }
}
