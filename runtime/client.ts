import { readBody, readLines } from './body.js';
import { systemClock } from './clock.js';
import { hasStatus, KubeError } from './errors.js';
import { parseJson } from './json.js';
import type { Connection } from './kubeconfig.js';
import { keyOf, type KubeObject, type ObjectRef, type Resource } from './objects.js';
import { readReply } from './reply.js';
import type { Tenant } from './tenant.js';
import { statusError, Transport, type KubeRequest, type TransportOptions } from './transport.js';

const LIMITS = { pageSize: 250, pages: 4000, replyBytes: 128 * 2 ** 20 };
const UNTRUSTED_LIMITS = { pageSize: 100, pages: 100, replyBytes: 4 * 2 ** 20 };
/** A kind with no changes gets no bookmarks, so the server is asked to end each watch before we time it out. */
const WATCH_SECONDS = { min: 45, jitter: 15 };
const WATCH_SILENCE_MS = 75_000;

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
};

export interface Selection {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
}

export interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface KubeClientOptions extends Partial<TransportOptions> {
  timeoutMs?: number;
  fieldManager?: string;
  /** Have the API server refuse unknown fields instead of dropping them. */
  strict?: boolean;
}

type Query = Record<string, string | undefined>;

interface PatchOptions {
  type?: keyof typeof PATCH_TYPES;
  subresource?: 'status';
  /** Have the answer leave out the spec and the status. */
  metadataOnly?: boolean;
  /** Instead of the client's. An apply removes what its field manager has applied before and now leaves out. */
  fieldManager?: string;
}

export class KubeClient {
  readonly #transport: Transport;
  readonly #timeoutMs: number;
  readonly #limits: typeof LIMITS;
  readonly #tenant: Tenant | undefined;
  readonly #writeQuery: (fieldManager?: string) => string;

  constructor(connection: Connection, options: KubeClientOptions = {}) {
    const { beforeWrite, tenant, clock = systemClock, timeoutMs = 30_000, fieldManager = 'capo-ts', strict } = options;
    this.#writeQuery = (name = fieldManager) =>
      `?fieldManager=${encodeURIComponent(name)}${strict ? '&fieldValidation=Strict' : ''}`;
    this.#transport = new Transport(connection, { clock, beforeWrite, tenant });
    this.#timeoutMs = timeoutMs;
    this.#limits = connection.untrusted ? UNTRUSTED_LIMITS : LIMITS;
    this.#tenant = tenant;
  }

  isCongested(namespace: string): boolean {
    return this.#transport.isCongested(namespace);
  }

  async get<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, signal: AbortSignal): Promise<T | undefined> {
    const action = `get ${resource.kind} ${keyOf(ref)}`;
    const path = objectPath(resource, ref);
    return this.#json<T>({ method: 'GET', path, namespace: ref.namespace, action }, signal).catch(ignoreNotFound);
  }

  async list<T extends KubeObject>(resource: Resource<T>, selection: Selection, signal: AbortSignal): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages(resource, selection, signal)) items.push(...page.items);
    return items;
  }

  /** One consistent list, a page at a time. */
  async *pages<T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection,
    signal: AbortSignal,
  ): AsyncGenerator<Page<T>> {
    const action = `list ${resource.plural}`;
    const accept = selection.metadataOnly ? acceptOnly('PartialObjectMetadataList') : undefined;
    let next: string | undefined;
    const { pageSize, pages } = this.#limits;
    for (let count = 0; count < pages; count++) {
      const path = selectionPath(resource, selection, { limit: String(pageSize), continue: next });
      const page = await this.#json<Pick<Page<T>, 'metadata'> & { items: T[] | null }>(
        { method: 'GET', path, namespace: selection.namespace, action, accept },
        signal,
      );
      yield { metadata: page.metadata, items: (page.items ?? []).map((item) => typed(resource, item)) };
      if (!page.metadata.continue) return;
      if (page.metadata.continue === next) throw new KubeError(`${action}: the pages do not end`);
      next = page.metadata.continue;
    }
    throw new KubeError(`${action}: there are more than the limit of ${pages} pages of ${pageSize}`);
  }

  /** Reports the changes after `resourceVersion`, and resolves when the server ends the watch, within a minute. */
  watch<T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection,
    resourceVersion: string,
    onEvent: (event: WatchEvent<T>) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const action = `watch ${resource.plural}`;
    const timeoutSeconds = String(WATCH_SECONDS.min + Math.floor(Math.random() * WATCH_SECONDS.jitter));
    const query = { watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds };
    const path = selectionPath(resource, selection, query);
    const accept = selection.metadataOnly ? acceptOnly('PartialObjectMetadata') : undefined;
    const read: KubeRequest<void>['read'] = (reply, alive) =>
      readLines(reply, this.#limits.replyBytes, (line) => {
        alive();
        const { type, object } = parseReply<WatchEvent<T> | { type: 'ERROR'; object: unknown }>(line);
        if (type === 'ERROR') throw statusError(action, object);
        onEvent({ type, object: typed(resource, object) });
      });
    const request = { method: 'GET', path, action, accept, streaming: true } as const;
    return this.#transport.send({ ...request, timeoutMs: WATCH_SILENCE_MS, read }, signal);
  }

  async create<T extends KubeObject>(resource: Resource<T>, body: object, signal: AbortSignal): Promise<T> {
    const { metadata }: { metadata?: Partial<ObjectRef> } = body;
    const { apiVersion, kind } = resource;
    const namespace = metadata?.namespace;
    const path = collectionPath(resource, namespace) + this.#writeQuery();
    const action = `create ${kind}`;
    return this.#json({ method: 'POST', path, namespace, action, body: { apiVersion, kind, ...body } }, signal);
  }

  /** A merge patch unless `type` says otherwise. `apply` takes the fields that it names from other managers. */
  async patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    body: object,
    signal: AbortSignal,
    { type = 'merge', subresource, metadataOnly, fieldManager }: PatchOptions = {},
  ): Promise<T> {
    const query = this.#writeQuery(fieldManager) + (type === 'apply' ? '&force=true' : '');
    const path = objectPath(resource, ref) + (subresource ? `/${subresource}` : '') + query;
    const action = `patch ${resource.kind} ${keyOf(ref)}`;
    const accept = metadataOnly ? acceptOnly('PartialObjectMetadata') : undefined;
    const contentType = PATCH_TYPES[type];
    return this.#json({ method: 'PATCH', path, namespace: ref.namespace, action, accept, body, contentType }, signal);
  }

  /** With a `uid`, another object of the same name is left alone, and the error's status is 409. */
  async remove(resource: Resource<KubeObject>, ref: ObjectRef & { uid?: string }, signal: AbortSignal): Promise<void> {
    const action = `delete ${resource.kind} ${keyOf(ref)}`;
    const body = { preconditions: { uid: ref.uid } };
    const path = objectPath(resource, ref);
    await this.#json({ method: 'DELETE', path, namespace: ref.namespace, action, body }, signal).catch(ignoreNotFound);
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  #json<T>(request: Omit<KubeRequest<T>, 'read' | 'timeoutMs'>, signal: AbortSignal): Promise<T> {
    const { replyBytes } = this.#limits;
    const read: KubeRequest<T>['read'] = async (reply) => {
      if (this.#tenant) return parseReply<T>((await readReply(reply, replyBytes, this.#tenant)).text);
      return parseReply<T>((await readBody(reply, replyBytes)).toString());
    };
    return this.#transport.send({ ...request, timeoutMs: this.#timeoutMs, read }, signal);
  }
}

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows what it asked for
function parseReply<T>(text: string): T {
  const reply = parseJson(text);
  if (reply === undefined) throw new Error('the reply is not JSON');
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the API server enforces each kind's schema
  return reply as T;
}

function ignoreNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

/** Items of built-in lists have no kind, and metadata-only objects have another. */
function typed<T extends KubeObject>({ apiVersion, kind }: Resource<T>, object: T): T {
  object.apiVersion = apiVersion;
  object.kind = kind;
  return object;
}

function acceptOnly(kind: string): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1`;
}

function collectionPath({ apiVersion, plural, namespaced }: Resource<KubeObject>, namespace?: string): string {
  const scope = namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}

function objectPath(resource: Resource<KubeObject>, { namespace, name }: ObjectRef): string {
  return `${collectionPath(resource, namespace)}/${segment(name)}`;
}

function selectionPath(resource: Resource<KubeObject>, selection: Selection, more: Query): string {
  const { namespace, labelSelector, fieldSelector } = selection;
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries({ labelSelector, fieldSelector, ...more }))
    if (value) query.set(key, value);
  return `${collectionPath(resource, namespace)}?${query.toString()}`;
}

/** Names come from users' specs, and the API server decodes a path before it splits it. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name)) throw new KubeError(`${JSON.stringify(name)} is not a valid object name`, 400);
  return encodeURIComponent(name);
}
