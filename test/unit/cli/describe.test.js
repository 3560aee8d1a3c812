import { expect } from 'chai';
import { blockersOf, findingsOfTree } from '#cli/describe/blockers.js';
import { findingsOfClusterApi } from '#cli/describe/cluster-api.js';
import { findingsOf, findingsOfInfrastructure } from '#cli/describe/conditions.js';
import { drawDescription } from '#cli/describe/draw.js';
import { missing } from '#cli/describe/node.js';
import { NOUNS } from '#cli/describe/tree.js';
import { kindsOf } from '#cloud/kinds/kinds.js';
import { openStack } from '#openstack/client.js';
import { systemClock } from '#runtime/clock.js';

/** Each condition is `type=status`, and has its type as its reason and its message. */
function object(kind, conditions, { metadata, spec, status } = {}) {
  const list = conditions
    .map((each) => each.split('='))
    .map(([type, status]) => ({ type, status, reason: type, message: type }));
  return { kind, metadata: { name: 'x', ...metadata }, spec, status: { conditions: list, ...status } };
}
const reasonsOf = (findings) => blockersOf(findings).blocking.map(({ objects, reason }) => `${objects} ${reason}`);
const provisioned = { initialization: { provisioned: true } };

describe('describe', () => {
  it('has the word for every kind of cloud resource', () => {
    const kinds = Object.values(kindsOf(openStack({}), 'project', systemClock));
    expect([...NOUNS]).to.have.deep.members(kinds.map(({ name, noun }) => [name, noun]));
  });

  it('expects no manager to report on a cluster that something else manages', () => {
    const metadata = { annotations: { 'cluster.x-k8s.io/managed-by': '' } };
    const reasons = (status) =>
      reasonsOf(findingsOfInfrastructure(object('OpenStackCluster', [], { metadata, status })));
    expect([reasons(provisioned), reasons({})]).to.eql([[], ['OpenStackCluster/x WaitingForClusterInfrastructure']]);
  });

  /** What is printed for a machine with these conditions, each `[type, status, message]`. */
  function printed(...rows) {
    const conditions = rows.map(([type, status, message = '']) => ({ type, status, reason: 'Why', message }));
    const findings = findingsOf(object('OpenStackMachine', [], { status: { conditions } }));
    const description = { ...blockersOf(findings), resources: [], cloudErrors: [] };
    return drawDescription({ colour: false, columns: 200 }, description).join('\n');
  }

  it('warns of any condition that is False or Unknown while Ready is True', () => {
    expect(printed(['Ready', 'True'], ['Paused', 'False'], ['Stalled', 'False'])).to.equal('Nothing is blocking.\n');
    expect(printed(['Ready', 'True'], ['Reachable', 'False', 'no answer'], ['Other', 'Unknown', 'no answer'])).to.equal(
      'The cluster is ready, but there are warnings.\n\nWarnings\n  OpenStackMachine/x: Why\n    no answer\n    False: Reachable; Unknown: Other\n',
    );
  });

  it('calls a stalled object blocked, even while Ready is True', () => {
    expect(
      printed(['Ready', 'True'], ['Other', 'False', 'bad password'], ['Stalled', 'True', 'bad password']),
    ).to.equal('Blocking\n  OpenStackMachine/x: Why\n    bad password\n    True: Stalled; False: Other\n');
  });

  it('does not repeat a blocking condition that names the resource', () => {
    const tree = {
      kind: 'OpenStackMachine',
      name: 'x',
      children: [missing({ kind: 'port', name: 'p', id: 'id-1' }, '')],
    };
    const beside = (blocking) =>
      findingsOfTree(tree, [{ object: 'OpenStackMachine/x', blocking, message: 'port id-1' }]);
    expect([beside(true).length, beside(false).length]).to.eql([0, 1]);
  });

  const controlPlaneRef = { name: 'cp' };
  for (const [what, { cluster = ['Paused=False'], spec, machine = ['Ready=True'], ready = 'True' }, expected] of [
    ['nothing for a healthy cluster without a control plane object', { cluster: ['Available=False'] }, []],
    ['a Cluster that Cluster API has not seen', { cluster: [] }, ['Cluster/x NotReconciled']],
    ['a paused Cluster', { spec: { paused: true }, machine: ['Ready=False'] }, ['Cluster/x Paused']],
    ['a topology that fails', { cluster: ['TopologyReconciled=False'] }, ['Cluster/x TopologyReconciled']],
    ['an availability gate', { cluster: ['Available=Unknown'], spec: { controlPlaneRef } }, ['Cluster/x Available']],
    [
      'an API that has stopped answering',
      { cluster: ['ControlPlaneInitialized=True', 'RemoteConnectionProbe=False'] },
      ['Cluster/x RemoteConnectionProbe'],
    ],
    [
      'an unhealthy Node, and not its summaries',
      { cluster: ['Available=False'], spec: { controlPlaneRef }, machine: ['Ready=Unknown', 'NodeHealthy=Unknown'] },
      ['Machine/x NodeHealthy'],
    ],
    [
      'nothing that only mirrors our own',
      { machine: ['Ready=False', 'InfrastructureReady=False'], ready: 'False' },
      [],
    ],
    [
      'missing bootstrap data',
      { machine: ['BootstrapConfigReady=False'], ready: 'False' },
      ['Machine/x BootstrapConfigReady'],
    ],
    ['a remediation that waits', { machine: ['OwnerRemediated=False'], ready: 'False' }, ['Machine/x OwnerRemediated']],
  ]) {
    it(`reports ${what}`, () => {
      const infrastructureRef = { kind: 'OpenStackMachine', name: 'x' };
      const theirs = {
        cluster: object('Cluster', cluster, { spec }),
        deployments: [],
        sets: [],
        machines: [object('Machine', machine, { spec: { infrastructureRef }, status: { nodeRef: { name: 'x' } } })],
      };
      const ours = {
        infrastructure: object('OpenStackCluster', ['Ready=True'], { status: provisioned }),
        machines: [object('OpenStackMachine', [`Ready=${ready}`])],
      };
      expect(reasonsOf(findingsOfClusterApi(theirs, ours))).to.eql(expected);
    });
  }
});
