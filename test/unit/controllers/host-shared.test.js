import { expect } from 'chai';
import fc from 'fast-check';
import { findSharedHosts, formatAttempts } from '#controllers/cluster/shared-hosts.js';
import { chooseMachine, REPLACEMENTS_ANNOTATION } from '#controllers/control-plane/host-shared.js';
import { check } from '../cloud/arbitrary.js';

const withTrue = (...types) => ({ status: { conditions: types.map((type) => ({ type, status: 'True' })) } });

function member(number, host) {
  const metadata = { name: `cp-${number}`, creationTimestamp: new Date(number * 1000).toISOString() };
  const machine = { metadata, ...withTrue('NodeReady', 'EtcdMemberHealthy') };
  return {
    name: metadata.name,
    hostId: `host-${host}`,
    health: 'running',
    machine,
    infrastructure: withTrue('CloudReachable'),
  };
}

/** Gives a function that decides as the controller does, and keeps the annotation from one call to the next. */
function decider(desiredReplicas) {
  const cluster = { metadata: { name: 'demo', annotations: {} } };
  return (machines) => {
    const found = findSharedHosts(
      machines,
      { status: { controlPlane: { desiredReplicas } } },
      cluster,
      REPLACEMENTS_ANNOTATION,
    );
    const choice = chooseMachine(found, cluster);
    cluster.metadata.annotations[REPLACEMENTS_ANNOTATION] = formatAttempts(choice.attempts);
    return choice;
  };
}

const hostsOf = (machines) => new Set(machines.map(({ hostId }) => hostId)).size;

describe('the choice of a machine to replace', () => {
  it('ends, wherever Nova puts the new machines, after three replacements in a row that gain no host', () => {
    const hosts = fc.infiniteStream(fc.nat(4));
    check(300, fc.constantFrom(3, 5, 7), fc.boolean(), hosts, (size, knowsSize, nova) => {
      const decide = decider(knowsSize ? size : undefined);
      let machines = Array.from({ length: size }, (_, number) => member(number, nova.next().value));
      let [mostHosts, inVain] = [hostsOf(machines), 0];
      for (let number = size, chosen; (chosen = decide(machines).chosen); number++) {
        expect(inVain).to.be.below(3);
        expect(machines.filter(({ hostId }) => hostId === chosen.hostId)).to.have.length.above(1);
        machines = machines.filter((each) => each !== chosen);
        expect(decide(machines).chosen, 'while one is missing').to.equal(undefined);
        machines.push(member(number, nova.next().value));
        [mostHosts, inVain] = hostsOf(machines) > mostHosts ? [hostsOf(machines), 0] : [mostHosts, inVain + 1];
      }
      expect(decide(machines).reason).to.equal(hostsOf(machines) === size ? 'HostNotShared' : 'TooFewHosts');
    });
  });

  it('is the newest on the fullest host, and is not counted while nothing acts on it', () => {
    const decide = decider(5);
    const machines = [0, 0, 0, 1, 1].map((host, number) => member(number, host));
    for (let times = 0; times < 5; times++) expect(decide(machines).chosen.name).to.equal('cp-2');
  });

  const withCondition =
    (type, status) =>
    ({ machine }) =>
      (machine.status.conditions.find((each) => each.type === type).status = status);
  const hazards = {
    'the Node of cp-2 is not Ready': withCondition('NodeReady', 'Unknown'),
    'the etcd member of cp-2 is not healthy': withCondition('EtcdMemberHealthy', 'Unknown'),
    'cp-2 is SHUTOFF': (each) => Object.assign(each, { health: 'down', state: 'SHUTOFF' }),
    'cp-2 is being created': (each) => (each.health = 'new'),
    'cp-2 is being deleted': ({ machine }) => (machine.metadata.deletionTimestamp = 'now'),
    'has 4 machines, and should have 3': (_, machines) => machines.push(member(3, 2)),
  };
  for (const [why, harm] of Object.entries(hazards)) {
    it(`is none when ${why}`, () => {
      const machines = [0, 0, 1].map((host, number) => member(number, host));
      harm(machines[2], machines);
      const { chosen, message } = decider(3)(machines);
      expect(chosen).to.equal(undefined);
      expect(message).to.include(why);
    });
  }

  it('is none in a control plane of two, or in one of one that is being rolled', () => {
    for (const desired of [1, 2])
      expect(decider(desired)([member(0, 0), member(1, 0)]).reason).to.equal('TooFewMachines');
  });
});
