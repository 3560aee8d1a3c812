import { expect } from 'chai';
import fc from 'fast-check';
import { convert } from '#api/conversion/convert.js';
import { V1BETA1, V1BETA2 } from '#api/resources.js';
import { validateObject } from '#api/validate.js';
import { servedVersions, valuesOf } from '../../support/arbitrary-objects.js';
import { scenario } from '../../support/scenario.js';

const PER_KIND = 3;

function validObjects(version) {
  return servedVersions
    .filter(({ apiVersion }) => apiVersion === version)
    .flatMap(({ kind, apiVersion, schema }) => {
      const objects = valuesOf(schema.properties.spec, { sparseness: 2 })
        .map((spec) => ({ apiVersion, kind, metadata: { name: 'any' }, spec }))
        .filter((object) => validateObject(object).length === 0);
      return fc.sample(objects, { seed: 8, numRuns: PER_KIND });
    })
    .map((object, index) => ({ ...object, metadata: { name: `case-${index}`, labels: { source: 'git' } } }));
}

describe('server-side apply', () => {
  for (const [version, other] of [
    [V1BETA1, V1BETA2],
    [V1BETA2, V1BETA1],
  ]) {
    scenario(`of any manifest in ${version}, again or in the other version, leaves its spec alone`, async (t) => {
      for (const object of validObjects(version)) {
        const stored = async () => (await t.get(object.kind, object.metadata.name)).spec;
        await t.apply(object);
        const spec = await stored();
        // With a field owned through the other version, each apply converts half-pruned objects.
        await t.patch({ kind: object.kind, apiVersion: other }, object.metadata.name, {
          metadata: { labels: { by: 'another' } },
        });
        for (const again of [object, convert(object, other), object]) {
          await t.apply(again);
          expect(await stored(), JSON.stringify(again)).to.deep.equal(spec);
        }
      }
    });
  }
});
