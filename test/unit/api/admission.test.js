import { expect } from 'chai';
import { convert } from '#api/conversion/convert.js';
import { V1BETA1 } from '#api/resources.js';
import { VALIDATE_PATH, webhooks } from '#api/webhooks.js';
import {
  clusterSpec,
  identityRef,
  infrastructure,
  machineSpec,
  machineTemplate,
  named,
} from '../../support/manifests.js';

const ID = '8f0c9d1e-52b7-4c3a-9a55-0d6e1f2a3b4c';
const OTHER_ID = '11111111-52b7-4c3a-9a55-0d6e1f2a3b4c';

const status = {
  initialization: { provisioned: true },
  network: { id: ID, name: 'net', subnets: [{ id: ID, name: 'sub', cidr: '10.0.0.0/24' }] },
  apiServerManagedLoadBalancer: { id: ID, name: 'api', ip: '192.0.2.7', internalIP: '10.0.0.9' },
};

const cluster = (spec) => ({ ...infrastructure('OpenStackCluster', 'demo', clusterSpec(spec)), status });
const up = { initialization: { provisioned: true } };
const machine = (spec) => ({ ...infrastructure('OpenStackMachine', 'demo', machineSpec(spec)), status: up });
const template = (spec) => machineTemplate('demo', spec);
const clusterTemplate = (spec) =>
  infrastructure('OpenStackClusterTemplate', 'demo', { template: { spec: clusterSpec(spec) } });
const pool = (spec) => ({
  ...infrastructure('OpenStackFloatingIPPool', 'demo', { identityRef, reclaimPolicy: 'Delete', ...spec }),
  status: { floatingIPNetwork: { id: ID, name: 'public' } },
});

function refusedFields(object, oldObject = null, dryRun = false) {
  const request = JSON.parse(JSON.stringify({ uid: 'u', object, oldObject, dryRun }));
  const { response } = webhooks[VALIDATE_PATH]({ request });
  expect(response.allowed).to.equal(response.status === undefined);
  const fields = response.status?.details.causes.map(({ field }) => field) ?? [];
  for (const field of fields) expect(response.status.message).to.include(field);
  return fields;
}

const balanced = (settings) => ({ apiServer: { managedLoadBalancer: { enabled: true, ...settings } } });
const internal = (settings) => ({ apiServer: { enableFloatingIP: false, ...settings } });
const endpoint = (host, port = 6443) => ({ controlPlaneEndpoint: { host, port } });
const workers = (policy) => ({ managedServerGroups: { workers: { policy } } });
const region = (name) => ({ identityRef: { ...identityRef, region: name } });
const rule = { name: 'r', direction: 'ingress' };
const pair = { ipAddress: '10.0.0.5' };

// The kind, the spec before and after, and the field that is refused, if any.
const EDITS = [
  [cluster, {}, { tags: ['a'], labelPropagation: { enabled: false }, labelNodesWithHostID: false }],
  [cluster, {}, { identityRef: { type: 'ClusterIdentity', name: 'other', cloudName: 'other' } }],
  [
    cluster,
    {},
    { controlPlaneAvailabilityZones: ['a'], controlPlaneOmitAvailabilityZone: true, primarySubnet: { id: ID } },
  ],
  [cluster, {}, region('two'), 'spec.identityRef.region'],
  [cluster, region('one'), {}, 'spec.identityRef.region'],
  [cluster, {}, { managedSubnets: [{ cidr: '10.6.0.0/24', dnsNameservers: ['192.0.2.53'] }] }],
  [cluster, {}, { managedSubnets: [{ cidr: '10.7.0.0/24' }] }, 'spec.managedSubnets[0].cidr'],
  [cluster, {}, { managedSubnets: undefined }, 'spec.managedSubnets'],
  [cluster, {}, { managedNetwork: { enablePortSecurity: false } }, 'spec.managedNetwork.enablePortSecurity'],
  [cluster, {}, { enableExternalNetwork: true, subnets: [], apiServer: { enableFloatingIP: true } }],
  [cluster, internal(), { ...internal(), enableExternalNetwork: false }, 'spec.enableExternalNetwork'],
  [cluster, {}, internal(), 'spec.apiServer.enableFloatingIP'],
  [cluster, internal(), internal({ fixedIP: '10.6.0.5', port: 443 })],
  [cluster, internal({ port: 443 }), internal({ port: 444 }), 'spec.apiServer.port'],
  [cluster, {}, { apiServer: { fixedIP: '10.6.0.5' } }, 'spec.apiServer.fixedIP'],
  [cluster, {}, { apiServer: { floatingIP: '192.0.2.7' } }],
  [cluster, {}, { apiServer: { floatingIP: '192.0.2.8' } }, 'spec.apiServer.floatingIP'],
  [cluster, balanced(), balanced({ allowedCIDRs: ['10.0.0.0/8'], additionalPorts: [22], monitor: { delay: 3 } })],
  [cluster, balanced(), balanced({ provider: 'ovn' }), 'spec.apiServer.managedLoadBalancer.provider'],
  [cluster, {}, balanced(), 'spec.apiServer.managedLoadBalancer.enabled'],
  [cluster, {}, endpoint('a')],
  [cluster, endpoint('', 0), endpoint('a')],
  [cluster, endpoint('a'), {}],
  [cluster, endpoint('a'), endpoint('b'), 'spec.controlPlaneEndpoint.host'],
  [cluster, endpoint('a'), endpoint('a', 443), 'spec.controlPlaneEndpoint.port'],
  [cluster, { network: named('net'), subnets: [named('sub')] }, { network: { id: ID }, subnets: [{ id: ID }] }],
  [cluster, { network: { id: ID } }, { network: { id: OTHER_ID } }, 'spec.network.id'],
  [cluster, { subnets: [named('sub')] }, { subnets: [named('other')] }, 'spec.subnets[0].filter.name'],
  [cluster, { subnets: [{ filter: { cidr: '10.0.0.0/24' } }] }, { subnets: [{ filter: { tags: ['a'] } }] }],
  [cluster, { managedSecurityGroups: undefined }, { managedSecurityGroups: { workerNodesSecurityGroupRules: [rule] } }],
  [cluster, {}, { managedSecurityGroups: undefined }, 'spec.managedSecurityGroups'],
  [cluster, {}, workers('anti-affinity')],
  [cluster, workers('anti-affinity'), workers('soft-anti-affinity'), 'spec.managedServerGroups.workers.policy'],
  [cluster, workers('anti-affinity'), {}],
  [
    cluster,
    { managedServerGroups: { controlPlane: { policy: 'anti-affinity' } } },
    {},
    'spec.managedServerGroups.controlPlane.policy',
  ],
  [cluster, { bastion: { enabled: true, spec: machineSpec() } }, {}],
  [machine, {}, { tags: ['a'], serverMetadata: [{ key: 'k', value: '' }], providerID: 'openstack:///a', identityRef }],
  [machine, { ports: [{}] }, { ports: [{ tags: ['a'], allowedAddressPairs: [pair] }] }],
  [machine, { configDrive: false, sshKeyName: '', ports: [] }, {}],
  [machine, { providerID: 'openstack:///a' }, {}],
  [machine, { providerID: 'openstack:///a' }, { providerID: 'openstack:///b' }, 'spec.providerID'],
  [machine, region('one'), region('two'), 'spec.identityRef.region'],
  [machine, {}, { flavor: named('other') }, 'spec.flavor.filter.name'],
  [machine, { ports: [{}] }, { ports: [{}, {}] }, 'spec.ports'],
  [machine, { ports: [{}] }, { ports: [{ trunk: false }] }, 'spec.ports[0].trunk'],
  [template, {}, { tags: ['a'] }],
  [template, {}, { image: named('other') }, 'spec.template.spec.image.filter.name'],
  [clusterTemplate, {}, { tags: ['a'] }],
  [clusterTemplate, {}, { router: { id: ID } }],
  [clusterTemplate, {}, { managedNetwork: { mtu: 1400 } }, 'spec.template.spec.managedNetwork.mtu'],
  [pool, {}, { reclaimPolicy: 'Retain', maxIPs: 3, preAllocatedFloatingIPs: ['192.0.2.7'] }],
  [pool, {}, region('two'), 'spec.identityRef.region'],
];

const device = { name: 'root', sizeGiB: 1, storage: { type: 'Local' } };
const twoRemotes = { ...rule, remoteIPPrefix: '10.0.0.0/8', remoteManagedGroups: ['worker'] };

const CREATES = [
  [cluster, { tags: ['a', 'capo-ts:v1:x'] }, 'spec.tags[1]'],
  [cluster, { managedSubnets: [{ cidr: '10.6.0.0/33' }] }, 'spec.managedSubnets[0].cidr'],
  [
    cluster,
    { managedSecurityGroups: { workerNodesSecurityGroupRules: [twoRemotes] } },
    'spec.managedSecurityGroups.workerNodesSecurityGroupRules[0]',
  ],
  [cluster, { bastion: { enabled: true, spec: machineSpec({ tags: ['capo-ts:'] }) } }, 'spec.bastion.spec.tags[0]'],
  [machine, { serverMetadata: [{ key: 'CAPO-TS:owner', value: '' }] }, 'spec.serverMetadata[0].key'],
  [machine, { ports: [{ description: 'mine capo-ts:v1:x' }] }, 'spec.ports[0].description'],
  [
    machine,
    { ports: [{ valueSpecs: [{ name: 'n', key: 'description', value: 'capo-ts:' }] }] },
    'spec.ports[0].valueSpecs[0].value',
  ],
  [machine, { ports: [{ enablePortSecurity: false, securityGroups: [{ id: ID }] }] }, 'spec.ports[0].securityGroups'],
  [machine, { additionalBlockDevices: [device] }],
  [machine, { additionalBlockDevices: [device], rootVolume: { sizeGiB: 1 } }, 'spec.additionalBlockDevices[0].name'],
  [clusterTemplate, { managedSubnets: [{ cidr: 'patched-by-the-class' }] }],
  [clusterTemplate, { managedSubnets: [{ cidr: '10.6.0.0/33' }] }, 'spec.template.spec.managedSubnets[0].cidr'],
  [template, { providerID: 'openstack:///a' }, 'spec.template.spec.providerID'],
];

const brief = (spec) =>
  JSON.stringify(spec, (_, value) => value ?? null)
    .replaceAll('"', '')
    .slice(0, 90);
const verdict = (field) => (field ? `refuses ${field} in` : 'allows');

describe('the validating webhook', () => {
  for (const [kind, before, after, ...refused] of EDITS) {
    it(`${verdict(...refused)} the edit of a ${kind.name} from ${brief(before)} to ${brief(after)}`, () => {
      expect(refusedFields(kind(after), kind(before))).to.deep.equal(refused);
    });
  }

  for (const [kind, spec, ...refused] of CREATES) {
    it(`${verdict(...refused)} a new ${kind.name} with ${brief(spec)}`, () => {
      expect(refusedFields(kind(spec))).to.deep.equal(refused);
    });
  }

  it('names fields as v1beta1 does when that was applied', () => {
    const edit = (before, after) => refusedFields(convert(after, V1BETA1), convert(before, V1BETA1));
    expect(edit(cluster(balanced()), cluster(balanced({ provider: 'ovn' })))).to.deep.equal([
      'spec.apiServerLoadBalancer.provider',
    ]);
    expect(
      edit(template({ ports: [{}] }), template({ flavor: named('other'), ports: [{ enablePortSecurity: false }] })),
    ).to.have.members(['spec.template.spec.flavor', 'spec.template.spec.ports[0].disablePortSecurity']);
  });

  it('excuses what was wrong before an edit, and nothing else', () => {
    const old = machine({ tags: ['capo-ts:old'] });
    expect(refusedFields(machine({ tags: ['a', 'capo-ts:old'] }), old)).to.deep.equal([]);
    expect(refusedFields(machine({ tags: ['capo-ts:old', 'capo-ts:new'] }), old)).to.deep.equal(['spec.tags[1]']);
  });

  it("allows any edit in a ClusterClass's dry run, which takes both the flag and the annotation", () => {
    const edited = template({ flavor: named('other') });
    const annotated = {
      ...edited,
      metadata: { name: 'demo', annotations: { 'topology.cluster.x-k8s.io/dry-run': '' } },
    };
    expect(refusedFields(annotated, template(), true)).to.have.length(0);
    expect(refusedFields(annotated, template(), false)).to.have.length(1);
    expect(refusedFields(edited, template(), true)).to.have.length(1);
  });
});
