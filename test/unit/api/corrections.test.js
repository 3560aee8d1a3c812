import { expect } from 'chai';
import { formatPath } from '#api/json.js';
import { admit } from '#api/validation/admit.js';
import {
  clusterSpec,
  GROUP,
  identityRef,
  infrastructure,
  machineSpec,
  machineTemplate,
  named,
} from '../../support/manifests.js';

const OWNERSHIP = `${GROUP}/ownership`;
const record = { nonce: 'n', projectID: 'p', region: 'one' };
const failing = (type, reason) => ({ type, status: 'False', reason });
const loggedIn = { type: 'OpenStackAuthenticationSucceeded', status: 'True' };

/** The status of an object that has logged in, and has resources in these roles. */
function having(roles, ...conditions) {
  const resources = Object.fromEntries(roles.map((role) => [role, 'id']));
  return { ownership: { ...record, resources }, conditions: [...conditions, loggedIn] };
}

const cluster = (spec) => infrastructure('OpenStackCluster', 'demo', clusterSpec(spec));
const machine = (spec) => infrastructure('OpenStackMachine', 'demo', machineSpec(spec));
const pool = (spec) => infrastructure('OpenStackFloatingIPPool', 'demo', { reclaimPolicy: 'Delete', ...spec });

function refusals(before, after, status, metadata) {
  const old = { ...before, status, metadata: { ...before.metadata, ...metadata } };
  const json = (object) => JSON.parse(JSON.stringify(object));
  return admit(json(after), json(old)).map(({ path, message }) => `${formatPath(path)}: ${message}`);
}

const balanced = (settings) => ({ apiServer: { managedLoadBalancer: { enabled: true, ...settings } } });
const existing = (spec) => ({ managedSubnets: undefined, ...spec });
const inRegion = (region) => ({ identityRef: { ...identityRef, region } });
const disk = (name, type) => ({ name, sizeGiB: 1, storage: { type: 'Volume', volume: { type } } });

// The kind, the spec that has the reference, the role that needs it, and one that does not.
const REFERENCES = [
  [cluster, (name) => ({ externalNetwork: named(name) }), 'router', 'network'],
  [cluster, (name) => existing({ externalNetwork: named(name) }), 'floatingip.api', 'loadbalancer'],
  [cluster, (name) => existing({ network: named(name) }), 'loadbalancer', 'securitygroup.worker'],
  [cluster, (name) => existing({ subnets: [named(name)] }), 'port.vip', 'securitygroup.worker'],
  [cluster, (name) => ({ router: named(name) }), 'router', 'network'],
  [cluster, (name) => ({ managedRouter: { externalIPs: [{ subnet: named(name) }] } }), 'router', 'network'],
  [cluster, (provider) => balanced({ provider }), 'loadbalancer', 'router'],
  [cluster, (flavor) => balanced({ flavor }), 'loadbalancer', 'router'],
  [cluster, (availabilityZone) => balanced({ availabilityZone }), 'loadbalancer', 'router'],
  [cluster, (name) => balanced({ network: named(name), subnets: [named(name)] }), 'loadbalancer', 'router'],
  [cluster, (floatingIP) => ({ apiServer: { floatingIP } }), 'floatingip.api', 'loadbalancer'],
  [cluster, (fixedIP) => ({ apiServer: { fixedIP } }), 'port.vip', 'router'],
  [cluster, inRegion, 'network'],
  [machine, (name) => ({ flavor: named(name) }), 'server', 'port.0'],
  [machine, (name) => ({ image: named(name) }), 'server', 'volume.data'],
  [machine, (name) => ({ image: named(name), rootVolume: { sizeGiB: 1 } }), 'volume.root', 'port.0'],
  [machine, (sshKeyName) => ({ sshKeyName }), 'server', 'port.0'],
  [machine, (name) => ({ serverGroup: named(name) }), 'server', 'port.0'],
  [machine, (name) => ({ ports: [{}, { network: named(name) }] }), 'port.1', 'port.0'],
  [machine, (name) => ({ ports: [{ fixedIPs: [{ subnet: named(name) }] }] }), 'port.0', 'volume.root'],
  [machine, (name) => ({ ports: [{ securityGroups: [named(name)] }] }), 'port.0', 'volume.root'],
  [
    machine,
    (name) => ({ rootVolume: { sizeGiB: 1, type: name, availabilityZone: { name } } }),
    'volume.root',
    'port.0',
  ],
  [machine, (type) => ({ additionalBlockDevices: [disk('data', type)] }), 'volume.data', 'volume.root'],
  [machine, (type) => ({ additionalBlockDevices: [disk('My_Data', type)] }), 'volume.--0123', 'volume.root'],
  [machine, (name) => ({ floatingIPPoolRef: { kind: 'Pool', name } }), 'server', 'port.0'],
  [machine, inRegion, 'port.0'],
];

describe('a reference', () => {
  for (const [kind, refer, needs, ...others] of REFERENCES) {
    const brief = JSON.stringify(refer('…')).replaceAll('"', '');
    it(`in a ${kind.name}'s ${brief} can be corrected until its ${needs} exists, or may exist`, () => {
      const edit = (status, metadata) => refusals(kind(refer('wrong')), kind(refer('right')), status, metadata);
      expect(edit(undefined), 'never reconciled').to.eql([]);
      expect(edit(having(others)), 'stuck').to.eql([]);

      expect(edit(having([needs])).join(), 'made').to.match(/cannot be changed, since .* exists/);
      const unsettled = { ...having([]), ownership: { ...record, unsettled: { slots: [needs] } } };
      const finalizers = [`${kind({}).kind.toLowerCase()}.${GROUP}`];
      const doubts = {
        'a create got no answer': edit(unsettled),
        provisioned: edit({ ...having([]), initialization: { provisioned: true } }),
        'just moved': edit(undefined, { annotations: { [OWNERSHIP]: JSON.stringify(record) } }),
        "CAPO's": edit({ conditions: [failing('Ready', 'Any')] }, { finalizers }),
        'being taken over': edit(having([], failing('TakenOver', 'TakeoverBlocked'))),
        'restored, and cannot log in': edit({ ownership: record, conditions: [{ ...loggedIn, status: 'False' }] }),
        'restored, in an outage': edit(having([], failing('Ready', 'OpenStackError'))),
      };
      for (const [state, refused] of Object.entries(doubts)) expect(refused, state).to.not.eql([]);
    });
  }

  it('of a cluster that may have been up before a move can be corrected only where its own step has failed', () => {
    const spec = (network, provider) =>
      cluster({ controlPlaneEndpoint: { host: 'a' }, externalNetwork: named(network), ...balanced({ provider }) });
    const status = having([], failing('NetworkReady', 'ReferenceNotFound'));
    expect(refusals(spec('a', 'a'), spec('b', 'a'), status)).to.eql([]);
    expect(refusals(spec('a', 'a'), spec('a', 'b'), status).join()).to.include('provider: cannot be changed');
  });

  it('to a router is fixed once the subnets have joined it', () => {
    const edit = (...conditions) =>
      refusals(cluster({ router: named('a') }), cluster({ router: named('b') }), {
        ...having(['network'], ...conditions),
        router: { id: 'a' },
      });
    expect(edit(failing('RouterReady', 'RequestRefused'))).to.eql([]);
    expect(edit().join()).to.include('the router is in use');
  });

  it("of a moved machine is fixed by its providerID, and a pool's region by its first login", () => {
    const booted = (name) => machine({ providerID: 'openstack:///a', flavor: named(name) });
    expect(refusals(booted('a'), booted('b'), having([])).join()).to.include('the server exists');
    expect(refusals(pool(inRegion('a')), pool(inRegion('b')))).to.eql([]);
    expect(refusals(pool(inRegion('a')), pool(inRegion('b')), having([]))).to.have.length(1);
  });

  it('in a machine template can be corrected only while no machine can be made from it', () => {
    const edit = (spec, ...conditions) => refusals(machineTemplate('t'), machineTemplate('t', spec), { conditions });
    const references = { flavor: named('other'), image: named('other') };
    expect(edit(references, failing('Ready', 'ReferenceNotFound'))).to.eql([]);
    expect(edit(references, failing('Ready', 'OpenStackError'))).to.have.length(2);
    expect(edit({ sshKeyName: 'a' }, failing('Ready', 'ReferenceNotFound'))).to.have.length(1);
  });
});

describe('the second of two steps', () => {
  const running = { ...having(['server']), instanceID: 'a', instanceState: 'ACTIVE' };

  it("cannot give a machine another region than its server's", () => {
    const moved = { annotations: { [OWNERSHIP]: JSON.stringify(record) } };
    for (const state of [[running], [undefined, moved]]) {
      expect(refusals(machine(), machine(inRegion('two')), ...state).join()).to.include('spec.identityRef.region');
      expect(refusals(machine(), machine(inRegion('one')), ...state)).to.eql([]);
      expect(refusals(machine(), machine({ identityRef }), ...state)).to.eql([]);
    }
  });

  it("cannot give a machine another providerID than its server's", () => {
    const set = (providerID) => refusals(machine(), machine({ providerID }), running);
    for (const wrong of ['openstack:///b', 'openstack://two/a']) expect(set(wrong).join()).to.include('openstack:///a');
    expect(set('openstack:///a')).to.eql([]);
  });

  it('can be undone, where it was once admitted', () => {
    const wrong = machine({ ...inRegion('two'), providerID: 'openstack:///b' });
    expect(refusals(wrong, machine({ ...inRegion('one'), providerID: 'openstack:///a' }), running)).to.eql([]);
  });
});
