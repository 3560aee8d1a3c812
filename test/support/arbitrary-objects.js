import fc from 'fast-check';
import { kinds } from '#api/kinds.js';
import { GROUP } from '#api/resources.js';
import { crdOf } from '#hack/generate/crds.js';

/** Every kind in every version, with the schema that its CRD gives it. */
export const servedVersions = kinds.flatMap((kind) =>
  crdOf(kind).spec.versions.map(({ name, schema }) => ({
    kind: kind.kind,
    version: name,
    apiVersion: `${GROUP}/${name}`,
    schema: schema.openAPIV3Schema,
  })),
);

const FORMATTED = {
  uuid: ['8f0c9d1e-52b7-4c3a-9a55-0d6e1f2a3b4c', '0123456789ABCDEF0123456789abcdef'],
  ipv4: ['192.0.2.7', '192.0.2.8'],
  'date-time': ['2026-01-02T03:04:05Z', '2026-06-07T08:09:10Z'],
};

const WORDS = ['', 'a', 'b', 'root', 'two words', '__proto__', '10.0.0.0/24', 'fd00::/64'];

function words({ format, minLength = 0, pattern = '' }) {
  return FORMATTED[format] ?? WORDS.filter((word) => word.length >= minLength && new RegExp(pattern).test(word));
}

function objects(schema, options) {
  if (schema.additionalProperties) {
    return fc.dictionary(fc.constantFrom('a', 'b', 'c'), valuesOf(schema.additionalProperties, options), {
      maxKeys: 3,
      noNullPrototype: true,
    });
  }
  const fields = Object.entries(schema.properties ?? {}).filter(([key]) => !options.without?.includes(key));
  const one = ([key, field]) => valuesOf(field, options).map((value) => ({ [key]: value }));
  if (schema.maxProperties === 1) return fc.oneof(...fields.map(one));
  const parts = fields.map((entry) => {
    const [key, field] = entry;
    if (schema.required?.includes(key) || (options.defaulted && 'default' in field)) return one(entry);
    return fc.oneof(
      { weight: options.sparseness ?? 1, arbitrary: fc.constant({}) },
      { weight: 1, arbitrary: one(entry) },
    );
  });
  return fc
    .tuple(...parts)
    .map((chosen) => Object.assign({}, ...chosen))
    .filter((object) => Object.keys(object).length >= (schema.minProperties ?? 0));
}

/**
 * Values that fit a schema, though perhaps not its rules. Options: `defaulted` fills in the fields that have defaults,
 * as the API server does; `sparseness` is the odds against an optional field; `without` names fields to leave out.
 */
export function valuesOf(schema, options = {}) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.type === 'object') return objects(schema, options);
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.type === 'integer') return fc.integer({ min: schema.minimum ?? 0, max: schema.maximum ?? 9 });
  if (schema.type !== 'array') return fc.constantFrom(...words(schema));
  const items = valuesOf(schema.items, options);
  const [key] = schema['x-kubernetes-list-map-keys'] ?? [];
  if (!schema['x-kubernetes-list-type']) return fc.array(items, { maxLength: 2 });
  return fc.uniqueArray(items, { maxLength: 2, selector: (item) => (key ? item[key] : item) });
}
