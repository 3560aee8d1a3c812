import { z } from 'zod';

export type OpenApiSchema = z.core.JSONSchema.JSONSchema;

const INTEGER_LIMITS = { int32: 2 ** 31 - 1, int64: Number.MAX_SAFE_INTEGER };

/** Zod spells a format out as limits or a pattern, where the API server wants its name. */
function nameFormat(schema: OpenApiSchema, zodFormat: unknown): void {
  if (schema.type === 'integer') {
    const format = zodFormat === 'int32' ? 'int32' : 'int64';
    schema.format = format;
    if (schema.maximum === INTEGER_LIMITS[format]) delete schema.maximum;
    if (Number(schema.minimum) <= -INTEGER_LIMITS[format]) delete schema.minimum;
  } else if (schema.format !== undefined) {
    delete schema.pattern;
  }
}

/** The structural schema that a CRD needs. */
export function toOpenApi(schema: z.ZodType): OpenApiSchema {
  const generated = z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      const definition = zodSchema._zod.def;
      if ('format' in definition) nameFormat(jsonSchema, definition.format);
      // The API server prunes unknown fields by itself, and refuses to be told so.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema['x-kubernetes-int-or-string']) jsonSchema.anyOf = [{ type: 'integer' }, { type: 'string' }];
    },
  });
  return { ...generated };
}
