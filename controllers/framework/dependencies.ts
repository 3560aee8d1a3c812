import type { IdentityRef } from '../../api/index.js';
import type { Project } from '../../cloud/project.js';
import type { CloudConfig } from '../../openstack/config.js';
import type { Call } from '../../openstack/session.js';
import type { KubeClient } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import type { EventRecorder } from '../../runtime/events.js';
import type { Logger } from '../../runtime/log.js';
import type { KubeObject } from '../../runtime/objects.js';
import type { WorkQueue } from '../../runtime/queue.js';
import type { RecentSet } from '../../runtime/recent.js';
import type { Tenants } from '../../runtime/tenant.js';
import type { Informers } from '../kubernetes/informers.js';
import { hasMovedAway } from '../kubernetes/metadata.js';
import { WATCH_FILTER_LABEL } from '../kubernetes/other-kinds.js';
import type { WorkloadClusters } from '../kubernetes/workload-clusters.js';

/** What every controller is given. */
export interface Dependencies {
  kube: KubeClient;
  clock: Clock;
  log: Logger;
  informers: Informers;
  credentials: Credentials;
  events: EventRecorder;
  tenants: Tenants;
  workloads: WorkloadClusters;
  settleMs: number;
  /** How long a machine may be without a Node before we look for the cause. With 0 we never do. */
  nodeDiagnosisDelayMs: number;
  /** The Nodes that still waited for their cloud controller when we labelled them, as `namespace/cluster/node`. */
  uninitializedNodes: RecentSet;
  watchFilter?: string;
}

/** Turns an `identityRef` into a project that the user's namespace may use. */
export interface Credentials {
  /** Reads them without logging in. */
  read(user: KubeObject, ref: IdentityRef): Promise<CloudConfig>;
  open(user: KubeObject, ref: IdentityRef, call: Call): Promise<Login>;
  /** As `open`, for an object that is being deleted. If the credentials have gone, it uses `last`. */
  reopen(user: KubeObject, ref: IdentityRef, last: CloudConfig, call: Call): Promise<Login>;
}

export interface Login {
  project: Project;
  config: CloudConfig;
  /** Puts the user's finalizer on the credentials. If they are being deleted, that fails only when it is `required`. */
  addFinalizer(options: { required: boolean }): Promise<void>;
}

export interface Controller {
  queue: WorkQueue;
  /** Reconciles every object again, and skips nothing. */
  resync(): void;
}

/** Whether this instance of the manager is the one to act on the object. */
export function isOurs({ watchFilter }: Dependencies, object: KubeObject): boolean {
  return !hasMovedAway(object) && (!watchFilter || object.metadata.labels?.[WATCH_FILTER_LABEL] === watchFilter);
}
