import { expect } from 'chai';
import fc from 'fast-check';
import { quorumOf } from '#cloud/spread.js';
import { healthOf } from '#controllers/cluster/machine-health.js';
import { check } from './arbitrary.js';

const on = (hosts, healths = []) =>
  hosts.map((hostId, index) => ({ name: `m${index}`, hostId, health: healths[index] ?? 'running' }));
const fatalHosts = (machines) => quorumOf(machines).hosts.filter(({ quorum }) => quorum === 'lost');

describe('the spread of a control plane', () => {
  it('names the machines that share a hypervisor', () => {
    expect(fatalHosts(on(['a', 'b', 'a']))).to.eql([{ hostId: 'a', machines: ['m0', 'm2'], quorum: 'lost' }]);
  });

  it('calls a host fatal exactly when no majority is elsewhere, and an unknown host never', () => {
    check(40, fc.array(fc.constantFrom('a', 'b', 'c', undefined), { minLength: 3 }), (hosts) => {
      const fatal = ['a', 'b', 'c'].filter((host) => hosts.filter((each) => each !== host).length <= hosts.length / 2);
      expect(fatalHosts(on(hosts).reverse()).map(({ hostId }) => hostId)).to.eql(fatal);
    });
  });

  for (const [hosts, healths, members, verdict] of [
    ['abc', ['down'], 3, 'atRisk'],
    ['abc', ['down', 'down'], 3, 'lost'],
    ['abc', ['unknown'], 3, 'unknown'],
    ['abc', ['unknown', 'unknown', 'unknown'], 3, 'unknown'],
    ['aab', ['unknown'], 3, 'atRisk'],
    ['aabc', ['new'], 3, 'safe'],
    ['aabc', ['deleting'], 3, 'safe'],
    ['abcde', ['down'], 5, 'safe'],
    ['abcde', ['unknown'], 5, 'safe'],
    ['abbcd', ['down'], 5, 'atRisk'],
  ]) {
    it(`is ${verdict} on the hosts ${hosts} when the first are ${healths.join(', ')}`, () => {
      expect(quorumOf(on([...hosts], healths))).to.include({ members, verdict });
    });
  }

  it('gives a verdict that holds whatever the unknown machines turn out to be, or none', () => {
    const machine = fc.tuple(fc.constantFrom(...'abcde'), fc.constantFrom('running', 'running', 'down', 'unknown'));
    check(200, fc.array(machine, { minLength: 3, maxLength: 7 }), (rows) => {
      const verdictIf = (outcome) =>
        quorumOf(
          rows.map(([hostId, health], i) => ({ name: `m${i}`, hostId, health: health.replace('unknown', outcome) })),
        ).verdict;
      const [best, worst] = [verdictIf('running'), verdictIf('down')];
      expect(verdictIf('unknown')).to.equal(best === 'safe' && worst !== 'safe' ? 'unknown' : best);
    });
  });
});

describe("a machine's health", () => {
  const deleting = { deletionTimestamp: '2026-01-01T00:00:00Z' };
  const owner = (metadata = {}) => ({ metadata, status: { nodeRef: { name: 'node' } } });
  const booted = (instanceState, metadata = {}) => ({ metadata, spec: { providerID: 'x' }, status: { instanceState } });
  const unbooted = (instanceState) => ({ metadata: {}, spec: {}, status: { instanceState } });

  for (const [what, machine, infrastructure, health] of [
    ['being built', { metadata: {} }, unbooted('BUILD'), 'new'],
    ['failed in its build', { metadata: {} }, unbooted('ERROR'), 'new'],
    ['migrating', owner(), booted('MIGRATING'), 'running'],
    ['paused', owner(), booted('PAUSED'), 'down'],
    ['without a status, as after a move', owner(), booted(undefined), 'unknown'],
    ['being drained', owner(deleting), booted('ACTIVE'), 'running'],
    ['drained, and losing its server', owner(deleting), booted('ACTIVE', deleting), 'deleting'],
    ['losing its server, but not deleted itself', owner(), booted('ACTIVE', deleting), 'down'],
  ]) {
    it(`is ${health} when it is ${what}`, () => expect(healthOf(machine, infrastructure).health).to.equal(health));
  }
});
