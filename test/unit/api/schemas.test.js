import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { run } from '#hack/lab/processes.js';
import { servedVersions } from '../../support/arbitrary-objects.js';

function fieldsOf(schema, path = '', required = false) {
  const children = Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    fieldsOf(field, path ? `${path}.${key}` : key, schema.required?.includes(key) ?? false),
  );
  return [{ path, schema, required }, ...children, ...(schema.items ? fieldsOf(schema.items, `${path}[]`) : [])];
}

const ours = new Map(
  servedVersions.flatMap(({ kind, version, schema }) =>
    fieldsOf(schema).map((field) => [`${kind} ${version} ${field.path}`, field]),
  ),
);

const capos = readFileSync(new URL('fixtures/capo-fields.tsv', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => line.split('\t'))
  .map(([kind, version, path, type, required, fallback, values]) => ({
    name: `${kind} ${version} ${path}`,
    type,
    required,
    fallback,
    values,
  }));

describe('the CRDs', () => {
  it("have each of CAPO's fields, with its type, default and values, and require none that CAPO does not", () => {
    expect(capos).to.have.length.above(1000);
    for (const { name, type, required, fallback, values } of capos) {
      const field = ours.get(name);
      expect(field?.schema.type, name).to.equal(type);
      if (field.required) expect(required, name).to.equal('required');
      if (fallback) expect(field.schema.default, name).to.deep.equal(JSON.parse(fallback));
      if (values) expect(field.schema.enum, name).to.have.members(values.split('|'));
    }
  });

  it('describe every field', () => {
    const bare = [...ours].filter(
      ([, { path, schema }]) => /^(spec|status)\..*[^\]]$/.test(path) && !schema.description,
    );
    expect(bare.map(([name]) => name)).to.deep.equal([]);
  });

  it('are committed as generated, with the RBAC and the field reference', async () => {
    expect(await run(process.execPath, ['dist/hack/generate/main.js', '--check'])).to.equal('');
  });
});
