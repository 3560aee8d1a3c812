import { expect } from 'chai';
import { Findings } from '#cli/check/findings.js';
import { Objects } from '#cli/check/objects.js';

describe('the objects of a check', () => {
  function messagesFor(kind, apiVersion = 'cluster.x-k8s.io/v1beta2') {
    const findings = new Findings();
    new Objects([{ object: { apiVersion, kind }, placeOf: () => ({ file: 'a.yaml' }) }], 'default', findings);
    return findings.list().map(({ severity, field, message }) => `${severity} ${field}: ${message}`);
  }

  for (const kind of ['CLUSTER', 'cluster', 'Cluster.', 'Ｃｌｕｓｔｅｒ']) {
    it(`report the misspelt kind ${kind}`, () => {
      expect(messagesFor(kind)).to.eql(['error kind: unknown kind; did you mean "Cluster"?']);
    });
  }

  it('accept the other kinds of Cluster API, and those of other groups', () => {
    expect([...messagesFor('MachinePool'), ...messagesFor('CLUSTER', 'example.com/v1')]).to.eql([]);
  });
});
