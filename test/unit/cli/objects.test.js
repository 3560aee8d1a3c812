import { expect } from 'chai';
import { Findings } from '#cli/check/findings.js';
import { Objects } from '#cli/check/objects.js';

describe('the objects of a check', () => {
  function messagesFor(kind, apiVersion = 'cluster.x-k8s.io/v1beta2', spec = {}) {
    const findings = new Findings();
    new Objects([{ object: { apiVersion, kind, spec }, placeOf: () => ({ file: 'a.yaml' }) }], 'default', findings);
    return findings.list().map(({ severity, field, message }) => `${severity} ${field}: ${message}`);
  }

  for (const kind of ['CLUSTER', 'cluster', 'Cluster.', 'Ｃｌｕｓｔｅｒ', 'Clutser', 'Clusters']) {
    it(`report the misspelt kind ${kind}`, () => {
      expect(messagesFor(kind)).to.eql(['error kind: unknown kind; did you mean "Cluster"?']);
    });
  }

  const misspelt = [
    ['MachineDeploymnet', 'cluster.x-k8s.io', 'MachineDeployment'],
    ['MachineHealthcheck', 'cluster.x-k8s.io', 'MachineHealthCheck'],
    ['KubeAdmControlPlane', 'controlplane.cluster.x-k8s.io', 'KubeadmControlPlane'],
    ['KubeadmConfigTemplates', 'bootstrap.cluster.x-k8s.io', 'KubeadmConfigTemplate'],
    ['OpenStakMachine', 'infrastructure.cluster.x-k8s.io', 'OpenStackMachine'],
  ];
  for (const [kind, group, meant] of misspelt) {
    it(`report the misspelt kind ${kind}`, () => {
      expect(messagesFor(kind, `${group}/v1beta2`)).to.eql([`error kind: unknown kind; did you mean "${meant}"?`]);
    });
  }

  it('report a group that is misspelt, is another one of Cluster API, or has no version', () => {
    expect([
      ...messagesFor('Cluster', 'cluster.x-k8.io/v1beta2'),
      ...messagesFor('KubeadmControlPlane'),
      ...messagesFor('Machine', 'cluster.x-k8s.io'),
    ]).to.eql([
      'error apiVersion: the group "cluster.x-k8.io" has no kind Cluster; did you mean "cluster.x-k8s.io"?',
      'error apiVersion: the group "cluster.x-k8s.io" has no kind KubeadmControlPlane; did you mean "controlplane.cluster.x-k8s.io"?',
      'error apiVersion: has no version; add one, as in cluster.x-k8s.io/v1beta2',
    ]);
  });

  it('report a misspelt kind in a reference, but not in a variable', () => {
    const configRef = { apiGroup: 'bootstrap.cluster.x-k8s.io', kind: 'KubeadmconfigTemplate', name: 'a' };
    const spec = { template: { spec: { bootstrap: { configRef } } }, variables: [{ value: { configRef } }] };
    expect(messagesFor('MachineDeployment', undefined, spec)).to.eql([
      'error spec.template.spec.bootstrap.configRef.kind: unknown kind; did you mean "KubeadmConfigTemplate"?',
    ]);
  });

  it('only warn of a kind that a later Cluster API may have', () => {
    expect(messagesFor('MachineGroup').join()).to.match(/^warning kind: unknown kind, so it is not checked/);
  });

  it("accept the other kinds of Cluster API, other providers' kinds, and those of other groups", () => {
    const others = [
      ['MachinePool'],
      ['KamajiControlPlane', 'controlplane.cluster.x-k8s.io/v1alpha1'],
      ['CloudStackMachine', 'infrastructure.cluster.x-k8s.io/v1beta3'],
      ['OpenStackServer', 'infrastructure.cluster.x-k8s.io/v1alpha1'],
      ['MachineDeployment', 'cluster.k8s.io/v1alpha1'],
      ['Cluster', 'postgresql.cnpg.io/v1'],
      ['IPAddress', 'networking.k8s.io/v1'],
      ['CLUSTER', 'example.com/v1'],
    ];
    expect(others.flatMap((each) => messagesFor(...each))).to.eql([]);
  });
});
