// CRD keywords that zod lacks. Each is defined once, for both the API server and offline checks.
import { z } from 'zod';

export function optional<T extends z.ZodType>(schema: T, description: string): z.ZodOptional<T> {
  return schema.optional().describe(description);
}

export const text = (description: string) => optional(z.string(), description);
export const flag = (description: string) => optional(z.boolean(), description);
export const nonEmpty = z.string().min(1);
export const strings = z.array(z.string());
export const stringMap = z.record(z.string(), z.string());
export const timestamp = z.iso.datetime({ offset: true });

/** As the API server reads the format: any case, hyphens or not, of any version. */
export const uuid = z
  .string()
  .refine(
    (id) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(id),
    'must be a UUID; to give a name, use a filter',
  )
  .meta({ format: 'uuid' });

/** A condition on an object, in CEL for the API server and in JavaScript for everyone else. */
export interface Rule<T> {
  cel: string;
  holds: (self: T) => boolean;
  message: string;
}

/** Call this once for each schema, with all of its rules. */
export function withRules<T extends z.ZodType>(schema: T, ...rules: Rule<z.output<T>>[]): T {
  return rules
    .reduce((checked, { holds, message }) => checked.refine(holds, message), schema)
    .meta({ 'x-kubernetes-validations': rules.map(({ cel, message }) => ({ rule: cel, message })) });
}

export function exactlyOne<S extends z.ZodRawShape>(shape: S) {
  return z
    .strictObject(shape)
    .refine((self) => Object.keys(self).length === 1, `needs exactly one of ${Object.keys(shape).join(', ')}`)
    .meta({ minProperties: 1, maxProperties: 1 });
}

export function atLeastOne<S extends z.ZodRawShape>(shape: S) {
  return z
    .strictObject(shape)
    .refine((self) => Object.keys(self).length > 0, `needs at least one of ${Object.keys(shape).join(', ')}`)
    .meta({ minProperties: 1 });
}

function distinct<T extends z.ZodType>(item: T, identify: (item: z.output<T>) => unknown) {
  return z.array(item).superRefine((items, context) => {
    const seen = new Set<unknown>();
    items.map(identify).forEach((identity, index) => {
      if (seen.has(identity)) {
        context.addIssue({ code: 'custom', path: [index], message: `${JSON.stringify(identity)} is listed twice` });
      }
      seen.add(identity);
    });
  });
}

/** A list without repeats, which server-side apply merges item by item. */
export function setOf<T extends z.ZodType<string | number>>(item: T) {
  return distinct(item, (value) => value).meta({ 'x-kubernetes-list-type': 'set' });
}

/** A list whose items are told apart by one field, by which server-side apply merges them. */
export function keyedBy<T extends z.ZodObject>(key: keyof z.output<T> & string, item: T) {
  return distinct(item, (value) => value[key]).meta({
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': [key],
  });
}

/** An object that server-side apply replaces whole. It takes one entry in `managedFields`, which makes writes cheaper. */
export function atomic<T extends z.ZodObject>(schema: T): T {
  return schema.meta({ 'x-kubernetes-map-type': 'atomic' });
}
