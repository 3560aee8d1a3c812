import { expect } from 'chai';
import { failedHostsOf } from '#controllers/kubernetes/failed-hosts.js';
import { notReadySince } from '#controllers/kubernetes/machine-conditions.js';

const ready = { status: 'True', reason: 'NodeReady' };
const silent = (minute) => ({
  status: 'Unknown',
  reason: 'NodeReadyUnknown',
  lastTransitionTime: new Date(minute * 60_000).toISOString(),
});
const failing = (message) => ({ ...silent(0), status: 'False', reason: 'NodeNotReady', message });

/** The machines that are named, given the NodeReady of each machine on one host. Another host has a Ready Node. */
function blamed(...onHost) {
  const all = [...onHost.map((each) => ({ hostID: 'one', ...each })), { hostID: 'other', ...ready }];
  const machines = all.map((condition, index) => ({
    metadata: { name: `m${index}` },
    status: { nodeRef: { name: 'node' }, conditions: [{ type: 'NodeReady', ...condition }] },
  }));
  const servers = all.map(({ hostID, instanceState = 'ACTIVE' }, index) => ({
    metadata: { ownerReferences: [{ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Machine', name: `m${index}` }] },
    status: { hostID, instanceState },
  }));
  const informers = {
    openStackMachines: { byIndex: () => servers },
    machines: {
      get: (name) => machines.find(({ metadata }) => metadata.name === name),
      byIndex: () => machines.filter((each) => notReadySince(each) !== undefined),
    },
  };
  return failedHostsOf(informers, 'demo').flatMap((host) => host.machines);
}

describe('a failed host', () => {
  it('is inferred from Nodes that fall silent, or report a fault, together', () => {
    expect(blamed(silent(0), silent(1))).to.eql(['m0', 'm1']);
    expect(blamed(failing('PLEG is not healthy'), silent(1))).to.eql(['m0', 'm1']);
    expect(blamed(silent(0), silent(60), silent(61))).to.eql(['m0', 'm1', 'm2']);
  });

  const cases = {
    'one Node': [silent(0)],
    'Nodes that fail an hour apart': [silent(0), silent(60)],
    'two Nodes beside a Ready one': [silent(0), silent(0), ready],
    'Nodes that wait for their CNI': Array(2).fill(failing('NetworkReady=false reason:NetworkPluginNotReady')),
    'Nodes that Cluster API cannot see': Array(2).fill({ ...silent(0), reason: 'ConnectionDown' }),
    'servers that somebody has stopped': Array(2).fill({ ...silent(0), instanceState: 'SHUTOFF' }),
    'bare metal': Array(2).fill({ ...silent(0), hostID: undefined }),
  };
  for (const [what, nodes] of Object.entries(cases))
    it(`is not inferred from ${what}`, () => expect(blamed(...nodes)).to.eql([]));
});
