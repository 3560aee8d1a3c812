import { expect } from 'chai';
import { addedFields } from '#api/added-fields.js';
import { fieldOf } from '#api/json.js';
import { run } from '#hack/lab/processes.js';
import { servedVersions } from '../../support/arbitrary-objects.js';
import { capoFields, capoHas } from './capo-fields.js';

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

describe('the CRDs', () => {
  it("have each of CAPO's fields, with its type, default and values, and require none that CAPO does not", () => {
    expect(capoFields).to.have.length.above(1000);
    for (const { name, type, required, fallback, values } of capoFields) {
      const field = ours.get(name);
      expect(field?.schema.type, name).to.equal(type);
      if (field.required) expect(required, name).to.equal('required');
      if (fallback) expect(field.schema.default, name).to.deep.equal(JSON.parse(fallback));
      if (values) expect(field.schema.enum, name).to.have.members(values.split('|'));
    }
  });

  it("add to CAPO's specs exactly the fields of api/added-fields.ts, which a typed client's update keeps", () => {
    for (const { kind, version, apiVersion, schema } of servedVersions) {
      const added = fieldsOf(schema.properties.spec, 'spec')
        .map(({ path }) => path)
        .filter((path) => !capoHas(kind, version, path) && capoHas(kind, version, path.replace(/(\.\w+|\[])$/, '')));
      expect(addedFields(kind, apiVersion).map(fieldOf), `${kind} ${version}`).to.have.members(added);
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
