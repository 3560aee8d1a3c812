import { backoffMs } from './backoff.js';
import type { KubeClient, Selection, WatchEvent } from './client.js';
import { sleep, type Clock } from './clock.js';
import { hasStatus, KubeError, messageOf } from './errors.js';
import { intern } from './intern.js';
import type { Logger } from './log.js';
import { keyOf, type KubeObject, type ObjectMeta, type Resource } from './objects.js';
import { Store, type Indexes } from './store.js';

const MAX_BACKOFF_MS = 10_000;
const ABSENT_RETRY_MS = 30_000;
/** A watch that ends sooner than this, without any event, counts as a failure. */
const SHORT_WATCH_MS = 1000;
/** A proxy may close every idle watch, and listing after each would cost too much. So we list at most this often. */
const RELIST_INTERVAL_MS = 300_000;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface InformerOptions<T> extends Selection {
  clock: Clock;
  log: Logger;
  /** Removes the fields that the cache need not keep. */
  trim?: (object: T) => T;
  indexes?: Indexes<T>;
  /** The CRD may be absent. The cache is then synced and empty, and the kind is tried again now and then. */
  optional?: boolean;
}

type Handler<T> = (before: T | undefined, after: T | undefined) => void;

/** A cache of one kind. It recovers from any error, and never returns a version older than our own last write. */
export class Informer<T extends KubeObject> {
  readonly #store: Store<T>;
  readonly #handlers: Handler<T>[] = [];
  /** The cache holds every change up to this resourceVersion. */
  #version = '';
  /** The keys that we wrote while a list was being read, which the list may be too old to show. */
  #writtenDuringList?: Set<string>;
  /** The last resourceVersion of each object that our own write finished deleting, until the watch gets that far. */
  readonly #deletedVersions = new Map<string, string>();

  constructor(
    private readonly client: KubeClient,
    readonly resource: Resource<T>,
    private readonly options: InformerOptions<T>,
  ) {
    this.#store = new Store(options.indexes);
  }

  /** Resolves once the cache is filled or `signal` aborts. It is kept up to date until then. */
  start(signal: AbortSignal): Promise<void> {
    return new Promise((synced, reject) => {
      this.#run(synced, signal).then(synced, reject);
    });
  }

  get(key: string): T | undefined {
    return this.#store.objects.get(key);
  }

  all(): Iterable<T> {
    return this.#store.objects.values();
  }

  byIndex(index: string, value: string): T[] {
    return this.#store.byIndex(index, value);
  }

  count(index: string, value: string): number {
    return this.#store.count(index, value);
  }

  /** `handler` runs once for each change, with the cache already updated. */
  onChange(handler: Handler<T>): void {
    this.#handlers.push(handler);
  }

  /** Stores the reply to our own write without waiting for the watch, and returns the trimmed object. */
  observe(written: T): T {
    const object = this.#trim(written);
    const { metadata } = written;
    const key = keyOf(metadata);
    const cached = this.get(key);
    // The write that removes the last finalizer deletes the object, and its answer has no new resourceVersion.
    const gone = metadata.deletionTimestamp !== undefined && !metadata.finalizers?.length;
    const changesCache = gone
      ? cached?.metadata.uid === metadata.uid
      : isNewer(metadata.resourceVersion, this.#version) &&
        this.#isNewerThanCache(key, metadata) &&
        (cached !== undefined || this.#selects(metadata));
    if (!changesCache) return object;
    if (gone) this.#deletedVersions.set(key, metadata.resourceVersion);
    this.#writtenDuringList?.add(key);
    this.#set(key, gone ? undefined : object);
    return object;
  }

  async #run(synced: () => void, signal: AbortSignal): Promise<void> {
    const { clock, log, optional } = this.options;
    const stopped = (): boolean => signal.aborted;
    let listDueAt = -Infinity;
    let relistAt = -Infinity;
    let failures = 0;
    while (!stopped()) {
      let mustList = clock.now() >= listDueAt;
      try {
        if (mustList) {
          await this.#list(signal);
          listDueAt = Infinity;
        }
        mustList = false;
        synced();
        const [startedAt, startVersion] = [clock.now(), this.#version];
        try {
          await this.client.watch(this.resource, this.options, this.#version, this.#onEvent.bind(this), signal);
        } finally {
          if (this.#version !== startVersion || clock.now() - startedAt >= SHORT_WATCH_MS) failures = 0;
          else failures++;
        }
      } catch (error) {
        if (stopped()) return;
        const wasDisconnected = !mustList && failures === 0;
        if (mustList || wasDisconnected) failures++;
        // An API server that was unreachable may be back with a restored etcd. It would accept a watch from our
        // version, which it may never have had, and would not report the differences. So we list again.
        if (hasStatus(error, 404, 410, 504) || (isConnectionLost(error) && !wasDisconnected)) listDueAt = -Infinity;
        else if (isConnectionLost(error) && listDueAt === Infinity)
          listDueAt = relistAt = Math.max(clock.now(), relistAt + RELIST_INTERVAL_MS);
        if (optional && hasStatus(error, 404)) {
          for (const key of this.#store.objects.keys()) this.#set(key, undefined);
          synced();
          await sleep(clock, ABSENT_RETRY_MS, signal);
          continue;
        }
        const level = hasStatus(error, 410) ? 'debug' : 'warn';
        log[level]({ kind: this.resource.kind, error: messageOf(error) }, 'cannot follow changes; trying again');
      }
      if (failures > 0) await sleep(clock, backoffMs(failures, MAX_BACKOFF_MS), signal);
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    // Only our own writes can be newer than a consistent list. Any other newer object predates a restore of etcd.
    const written = (this.#writtenDuringList = new Set());
    const listed = new Set<string>();
    let version = '';
    try {
      for await (const page of this.client.pages(this.resource, this.options, signal)) {
        version = page.metadata.resourceVersion;
        for (const item of page.items) {
          const key = keyOf(item.metadata);
          listed.add(key);
          const differs = item.metadata.resourceVersion !== this.get(key)?.metadata.resourceVersion;
          if (written.has(key) ? this.#isNewerThanCache(key, item.metadata) : differs) this.#put(key, item);
        }
      }
    } finally {
      this.#writtenDuringList = undefined;
    }
    const isAhead = (key: string, known: string): boolean => written.has(key) && isNewer(known, version);
    for (const [key, { metadata }] of this.#store.objects) {
      if (!listed.has(key) && !isAhead(key, metadata.resourceVersion)) this.#set(key, undefined);
    }
    for (const [key, known] of this.#deletedVersions) if (!isAhead(key, known)) this.#deletedVersions.delete(key);
    this.#version = version;
  }

  #onEvent({ type, object }: WatchEvent<T>): void {
    const { metadata } = object;
    this.#version = metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    const key = keyOf(metadata);
    if (type !== 'DELETED') {
      if (this.#isNewerThanCache(key, metadata)) this.#put(key, object);
    } else if (!isNewer(this.#knownVersion(key), metadata.resourceVersion)) {
      // The versions are equal when our own write took the object out of the selection.
      this.#deletedVersions.delete(key);
      if (this.get(key)) this.#set(key, undefined);
    }
  }

  #knownVersion(key: string): string {
    return this.get(key)?.metadata.resourceVersion ?? this.#deletedVersions.get(key) ?? '';
  }

  #isNewerThanCache(key: string, { resourceVersion }: ObjectMeta): boolean {
    return isNewer(resourceVersion, this.#knownVersion(key));
  }

  #put(key: string, object: T): void {
    this.#logErrors(key, () => this.#set(key, this.#trim(object)));
  }

  #set(key: string, after: T | undefined): void {
    const before = this.get(key);
    this.#store.set(key, after);
    for (const handler of this.#handlers) this.#logErrors(key, () => handler(before, after));
  }

  /** An error with one object must not stop the watch that all the others share. */
  #logErrors(key: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.options.log.error({ kind: this.resource.kind, key, err: error }, 'cannot handle a change');
    }
  }

  #trim(object: T): T {
    // Copied, since `delete` would turn the object into a hash table of several times the size.
    const { managedFields, ...metadata }: ObjectMeta & { managedFields?: unknown } = object.metadata;
    if (metadata.annotations && LAST_APPLIED in metadata.annotations) {
      const { [LAST_APPLIED]: applied, ...annotations } = metadata.annotations;
      metadata.annotations = annotations;
    }
    const { apiVersion, kind } = object;
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- with metadataOnly, T is read only for its metadata
    const slim = this.options.metadataOnly ? ({ apiVersion, kind, metadata } as T) : { ...object, metadata };
    return intern(this.options.trim?.(slim) ?? slim);
  }

  /** Whether the watch is sure to report on this object. If not, nothing would ever remove it from the cache. */
  #selects({ namespace, labels = {} }: ObjectMeta): boolean {
    const { namespace: wanted, labelSelector, fieldSelector } = this.options;
    if (fieldSelector || (wanted && this.resource.namespaced && wanted !== namespace)) return false;
    return (labelSelector ? labelSelector.split(',') : []).every((term) => {
      const [key = '', value] = term.split(/==?/);
      return value === undefined ? Object.hasOwn(labels, key) : labels[key] === value;
    });
  }
}

/** The API server did not answer, or a proxy in front of it says so. */
function isConnectionLost(error: unknown): boolean {
  return error instanceof KubeError && (error.status === undefined || hasStatus(error, 502, 503));
}

/** The resourceVersions of one kind are decimal numbers that only grow, and may exceed 2^53. */
function isNewer(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}
