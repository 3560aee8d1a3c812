import { expect } from 'chai';
import fc from 'fast-check';
import { Quota } from '#runtime/quota.js';

const LIMITS = { namespace: { amount: 60, message: 'namespace' }, process: { amount: 120, message: 'process' } };
const NAMESPACES = ['a', 'b', 'c', 'd'];

describe('a quota', () => {
  it('keeps both limits, and never refuses or revokes within an equal share', () => {
    const step = fc.tuple(fc.constantFrom(...NAMESPACES), fc.nat(2), fc.nat(70));
    const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      const quota = new Quota(LIMITS);
      const held = new Map();
      const used = (wanted) =>
        [...held.values()].reduce((sum, each) => sum + (!wanted || each.namespace === wanted ? each.amount : 0), 0);
      const share = LIMITS.process.amount / NAMESPACES.length;
      for (const [namespace, index, amount] of steps) {
        const key = `${namespace}${index}`;
        const onRevoked = () => {
          expect(used(namespace)).to.be.above(share);
          held.delete(key);
        };
        const entry = held.get(key) ?? {
          namespace,
          amount: 0,
          reservation: quota.reserve(() => [namespace], onRevoked),
        };
        held.set(key, entry);
        const wanted = used(namespace) - entry.amount + amount;
        try {
          entry.reservation.resize(amount);
          entry.amount = amount;
        } catch (error) {
          if (error.name !== 'LimitError') throw error;
          expect(wanted).to.be.above(error.message === 'namespace' ? LIMITS.namespace.amount : share);
        }
        expect(used(namespace)).to.be.at.most(LIMITS.namespace.amount);
        expect(used()).to.be.at.most(LIMITS.process.amount);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('moves shared work to a namespace that has room', () => {
    const quota = new Quota(LIMITS);
    const shared = quota.reserve(() => ['a', 'b']);
    shared.resize(10);
    quota.reserve(() => ['a']).resize(50);
    shared.resize(60);
    expect(() => quota.reserve(() => ['b']).resize(1)).to.throw('namespace');
    shared.release();
    shared.resize(60);
    quota.reserve(() => ['b']).resize(60);
  });
});
