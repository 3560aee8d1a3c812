import { expect } from 'chai';
import fc from 'fast-check';
import { hostsHoldingQuorum } from '#cloud/spread.js';
import { check } from './arbitrary.js';

const on = (hosts) => hosts.map((hostId, index) => ({ name: `m${index}`, hostId }));

describe('the spread of a control plane', () => {
  it('names the machines that share a hypervisor', () => {
    expect(hostsHoldingQuorum(on(['a', 'b', 'a']))).to.eql([{ hostId: 'a', machines: ['m0', 'm2'] }]);
  });

  it('calls a host fatal exactly when no majority is elsewhere, and an unknown host never', () => {
    check(40, fc.array(fc.constantFrom('a', 'b', 'c', undefined), { minLength: 3 }), (hosts) => {
      const fatal = ['a', 'b', 'c'].filter((host) => hosts.filter((each) => each !== host).length <= hosts.length / 2);
      expect(hostsHoldingQuorum(on(hosts).reverse()).map(({ hostId }) => hostId)).to.eql(fatal);
    });
  });
});
