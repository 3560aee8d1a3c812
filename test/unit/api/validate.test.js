import { expect } from 'chai';
import { formatPath } from '#api/json.js';
import { V1BETA1, V1BETA2 } from '#api/resources.js';
import { readManifest, validateObject } from '#api/validate.js';
import { identityRef, infrastructure, machineSpec, named } from '../../support/manifests.js';

const machine = (spec, metadata) => infrastructure('OpenStackMachine', 'demo', machineSpec(spec), metadata);
const problemsOf = (object) => validateObject(object).map(({ path, message }) => `${formatPath(path)}: ${message}`);

describe('validation without a cluster', () => {
  it('reports every problem at once, each with its field and what to do', () => {
    const object = machine(
      {
        image: undefined,
        sshKeyname: 'k',
        colour: 'red',
        flavor: named(4),
        serverGroup: { id: 'spread' },
        tags: ['a', 'a'],
      },
      { labels: { team: 'a b', 'a b': 'c' }, anotations: {} },
    );
    expect(problemsOf(object)).to.have.members([
      'metadata.labels.team: must be at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
      'metadata.labels.a b: is not a valid label key',
      'metadata.anotations: unknown field; did you mean "annotations"?',
      'spec.image: is required',
      'spec.sshKeyname: unknown field; did you mean "sshKeyName"?',
      'spec.colour: unknown field',
      'spec.flavor.filter.name: must be a string: put it in quotes',
      'spec.serverGroup.id: must be a UUID; to give a name, use a filter',
      'spec.tags[1]: "a" is listed twice',
    ]);
  });

  it("makes the webhook's checks too", () => {
    expect(problemsOf(machine({ tags: ['capo-ts:x'] }))).to.have.length(1);
  });

  it('takes null for absent and ignores the status, as the API server does', () => {
    expect(
      problemsOf({ ...machine({ sshKeyName: null }, { creationTimestamp: null }), status: { any: 1 } }),
    ).to.deep.equal([]);
  });

  it('names the versions that are served', () => {
    expect(problemsOf({ ...machine(), apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha7' })).to.deep.equal([
      `apiVersion: must be ${V1BETA2} or ${V1BETA1}`,
    ]);
  });

  it('reads v1beta1 as the controllers would see it', () => {
    const { spec } = readManifest({ ...machine({ flavor: 'small', identityRef }), apiVersion: V1BETA1 });
    expect(spec).to.deep.include({ flavor: named('small'), identityRef: { ...identityRef, type: 'Secret' } });
  });
});
