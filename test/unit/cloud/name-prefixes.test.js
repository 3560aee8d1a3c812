import { expect } from 'chai';
import fc from 'fast-check';
import { namePrefixes } from '#cloud/cache/name-prefixes.js';

describe("the prefixes of our servers' names", () => {
  it('are one for each cluster', () => {
    const names = [
      'shop-prod-control-plane-x',
      'shop-prod-md-0-a',
      'shop-prod-md-0-b',
      'ci-7.bastion',
      'ci-7.bastion2',
    ];
    expect(namePrefixes(names, 3)).to.eql(['ci-7', 'shop-prod-']);
  });

  it('are none if the names have too little in common', () => {
    expect(namePrefixes(['a', 'b', 'c', 'd'], 3)).to.equal(undefined);
    expect(namePrefixes(['(renamed)', 'web'], 3)).to.equal(undefined);
    expect(namePrefixes([], 3)).to.equal(undefined);
  });

  it('match each name exactly once, as regular expressions', () => {
    const name = fc.stringMatching(/^[ab][ab.(|-]{0,11}$/);
    const property = fc.property(fc.array(name, { minLength: 1 }), (names) => {
      const prefixes = namePrefixes(names, 3);
      expect(prefixes).to.have.length.within(1, 3);
      for (const each of names)
        expect(prefixes.filter((prefix) => new RegExp(`^${prefix}`).test(each))).to.have.length(1);
    });
    fc.assert(property, { seed: 17 });
  });
});
