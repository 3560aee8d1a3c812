import { z } from 'zod';
import { OpenStackError } from './errors.js';
import { schemaFor } from './schemas.js';
import type { Api } from './services.js';
import type { Call, Query, Session } from './session.js';

/** A REST collection whose bodies are wrapped as `{port: …}` and `{ports: […]}`. */
export interface Collection<R> {
  list(query: Query, call: Call): Promise<R[]>;
  get(id: string, call: Call): Promise<R | undefined>;
  create(body: object, call: Call): Promise<R>;
  update(id: string, body: object, call: Call): Promise<R>;
  /** Succeeds when it is already gone. */
  remove(id: string, call: Call, query?: Query): Promise<void>;
}

interface Description<R> {
  service: Api;
  path: string[];
  singular: string;
  plural?: string;
  listPath?: string[];
  microversion?: number;
  schema: z.ZodType<R>;
}

export function collection<R>(session: Session, description: Description<R>): Collection<R> {
  const { service, path, singular, plural = `${singular}s`, listPath = path, microversion, schema } = description;
  const one = wrapped(singular, schema);
  const request = (verb: string, path: string[]) => ({ service, microversion, path, operation: `${singular}_${verb}` });
  return {
    list: async (query, call) =>
      (await session.list({ ...request('list', listPath), query }, plural, schema, call)).items,
    get: (id, call) => unlessMissing(session.fetch(request('get', [...path, id]), one, call)),
    create: (body, call) =>
      session.fetch({ ...request('create', path), method: 'POST', body: { [singular]: body } }, one, call),
    update: (id, body, call) =>
      session.fetch({ ...request('update', [...path, id]), method: 'PUT', body: { [singular]: body } }, one, call),
    remove: (id, call, query) =>
      unlessMissing(session.send({ ...request('delete', [...path, id]), method: 'DELETE', query }, call)),
  };
}

const anyObject = z.record(z.string(), z.unknown());

/** Reads `{[key]: value}` as the value. */
export const wrapped = schemaFor(<R>(key: string, schema: z.ZodType<R>): z.ZodType<R> =>
  anyObject.transform((body) => body[key]).pipe(schema),
);

export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof OpenStackError && error.kind === 'notFound') return undefined;
    throw error;
  }
}

// Services disagree on whether an empty field is null, absent or empty.
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((value) => value ?? []);
}

/** Tags come in no fixed order. Sorted, they differ from those in the cache only if they have changed. */
export const sortedTags = listOf(z.string()).transform((tags) => tags.sort());

export const textMap = z
  .record(z.string(), z.string())
  .nullish()
  .transform((value) => value ?? {});

/** What Neutron's and Octavia's resources have in common. Those that cannot be disabled have no `admin_state_up`. */
export const described = z.object({
  id: z.string(),
  name: text,
  description: text,
  status: text,
  admin_state_up: z.boolean().nullish(),
  tags: sortedTags,
  created_at: text,
});
export type Described = z.infer<typeof described>;
