import type { z } from 'zod';

/** Makes `build` run once for each key and schema. A schema takes kilobytes, and every login would have its own. */
export function schemaFor<Build extends (key: string, inner: never) => z.ZodType>(build: Build): Build {
  const built = new WeakMap<object, Map<string, z.ZodType>>();
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- it returns only what `build` has returned
  return ((key: string, inner: never) => {
    const byKey = built.get(inner) ?? new Map<string, z.ZodType>();
    const schema = byKey.get(key) ?? build(key, inner);
    built.set(inner, byKey.set(key, schema));
    return schema;
  }) as Build;
}
