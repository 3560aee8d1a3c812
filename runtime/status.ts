import type { KubeClient } from './client.js';
import type { Informer } from './informer.js';
import { isObject } from './json.js';
import type { Condition, KubeObject } from './objects.js';

const MAX_MESSAGE_LENGTH = 4096;

/** Sets the conditions in `next` and keeps the others. `Ready` comes first, and the rest go by name. */
export function setConditions(
  previous: Condition[] | undefined,
  next: Omit<Condition, 'lastTransitionTime' | 'observedGeneration'>[],
  generation: number | undefined,
  now: number,
): Condition[] {
  const before = new Map(previous?.map((condition) => [condition.type, condition]));
  const after = new Map(before);
  for (const { type, status, reason, message } of next) {
    const old = before.get(type);
    after.set(type, {
      type,
      status,
      reason,
      message: cut(message, MAX_MESSAGE_LENGTH),
      lastTransitionTime: old?.status === status ? old.lastTransitionTime : timestamp(now),
      observedGeneration: generation,
    });
  }
  const rank = ({ type }: Condition): string => (type === 'Ready' ? '' : type);
  return [...after.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

/** Replaces the whole status if it differs. It fails with a 409 if `object` is out of date. */
export async function writeStatus<T extends KubeObject & { status?: unknown }>(
  client: KubeClient,
  informer: Informer<T>,
  object: T,
  status: object,
  signal: AbortSignal,
): Promise<T> {
  if (sameJson(object.status ?? {}, status)) return object;
  const patch = [
    { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
    { op: 'add', path: '/status', value: status },
  ];
  const options = { type: 'json', subresource: 'status' } as const;
  return informer.observe(await client.patch(informer.resource, object.metadata, patch, signal, options));
}

/** Equality as the API server would see it: `undefined` is the same as absent, and keys have no order. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!sameJson(a[key], Object.hasOwn(b, key) ? b[key] : undefined)) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** Kubernetes keeps whole seconds, so anything finer would differ from what is read back. */
export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}

/** Truncates a message. It replaces lone surrogates as the API server does, or we would rewrite it for ever. */
export function cut(message: string, maxLength: number): string {
  const short = message.length > maxLength ? `${message.slice(0, maxLength - 1)}…` : message;
  return short.replace(/\p{Surrogate}/gu, '\ufffd');
}
