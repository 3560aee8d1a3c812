import { readdirSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { parse } from 'yaml';
import { everyScenario } from '../../support/scenario.js';
import { exercised } from '../../support/world.js';

// A field counts as set when a passing scenario in this directory had the API server accept a value for it. Where one
// schema is used in several places, its fields need setting in one of them, and each place needs to be used:
// - a machine's spec is also that of a machine template and of a bastion, and a cluster's that of a cluster template;
// - all filters for subnets are one schema, and all those for networks, routers and security groups another.
// Sameness is not assumed: the generated schemas are compared.

const CRDS = new URL('../../../config/crd/', import.meta.url);
const VERSIONS = ['v1beta2', 'v1alpha1'];

const specs = readdirSync(CRDS)
  .map((file) => parse(readFileSync(new URL(file, CRDS), 'utf8')))
  .filter(({ kind }) => kind === 'CustomResourceDefinition')
  .flatMap(({ spec }) =>
    spec.versions
      .filter(({ name }) => VERSIONS.includes(name))
      .map(({ name, schema }) => ({
        kind: spec.names.kind,
        apiVersion: `${spec.group}/${name}`,
        schema: schema.openAPIV3Schema.properties.spec,
      })),
  );

const specOf = (kind) => specs.find((each) => each.kind === kind).schema;

const SHARED = {
  'OpenStackMachine.spec': specOf('OpenStackMachine'),
  'OpenStackCluster.spec': specOf('OpenStackCluster'),
  NeutronFilter: specOf('OpenStackCluster').properties.network.properties.filter,
  SubnetFilter: specOf('OpenStackCluster').properties.primarySubnet.properties.filter,
};

const EVERY_FIELD = Symbol('every field');

/** The paths of the fields that `value` sets, at every depth. */
function fieldsOf(schema, value, path) {
  if (value === undefined || value === null) return [];
  const all = value === EVERY_FIELD;
  if (schema.items) return (all ? [value] : value).flatMap((item) => fieldsOf(schema.items, item, path));
  const base =
    Object.keys(SHARED).find((name) => isDeepStrictEqual(SHARED[name].properties, schema.properties)) ?? path;
  const children = Object.entries(schema.properties ?? {});
  return [path, ...children.flatMap(([name, child]) => fieldsOf(child, all ? value : value[name], `${base}.${name}`))];
}

describe("the provider's tests", () => {
  it('set every spec field of v1beta2 and v1alpha1', async () => {
    await everyScenario();
    const fields = new Set(specs.flatMap(({ kind, schema }) => fieldsOf(schema, EVERY_FIELD, `${kind}.spec`)));
    expect(fields).to.include('OpenStackMachine.spec.ports.allowedAddressPairs.macAddress');
    for (const { kind, apiVersion, schema } of specs) {
      for (const object of exercised.filter((each) => each.kind === kind && each.apiVersion === apiVersion)) {
        for (const field of fieldsOf(schema, object.spec, `${kind}.spec`)) fields.delete(field);
      }
    }
    expect([...fields], 'fields that no passing test sets (this needs all of test/integration/provider)').to.eql([]);
  }).timeout(0);
});
