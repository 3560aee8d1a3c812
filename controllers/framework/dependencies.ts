import type { KubeClient } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/log.js';
import type { KubeObject } from '../../runtime/objects.js';
import type { WorkQueue } from '../../runtime/queue.js';
import type { Tenants } from '../../runtime/tenant.js';
import type { Informers } from '../kubernetes/informers.js';
import type { Credentials } from '../credentials/credentials.js';
import { WATCH_FILTER_LABEL } from '../kubernetes/other-kinds.js';
import { hasMovedAway } from '../kubernetes/metadata.js';
import type { Narrator } from './events.js';

/** What every controller is given. */
export interface Dependencies {
  kube: KubeClient;
  clock: Clock;
  log: Logger;
  informers: Informers;
  credentials: Credentials;
  events: Narrator;
  tenants: Tenants;
  settleMs: number;
  watchFilter?: string;
  beforeWrite?: () => void;
}

export interface Controller {
  queue: WorkQueue;
  /** Looks at everything again, trusting nothing that it remembers. */
  resync(): void;
}

/** Whether this instance of the manager is the one to act on the object. */
export function isOurs({ watchFilter }: Dependencies, object: KubeObject): boolean {
  return !hasMovedAway(object) && (!watchFilter || object.metadata.labels?.[WATCH_FILTER_LABEL] === watchFilter);
}
