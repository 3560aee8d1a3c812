import { expect } from 'chai';
import fc from 'fast-check';
import { encodeMetadata, encodeTags, NEUTRON_TAGS, NOVA_TAGS } from '#cloud/tags/encode.js';
import { selectLabels } from '#cloud/tags/select.js';
import { fold, storable, storableTogether } from '#hack/sim/collation.js';
import { metadataInput, tagsInput } from '#hack/sim/nova/labels.js';
import { check, foreignNames, labelling, labels } from './arbitrary.js';

const only = (labels) => ({ labels, tags: [] });

describe('the choice of labels', () => {
  it("prefers the Cluster's, and leaves out Cluster API's own", () => {
    const ofCluster = { team: 'web', 'cluster.x-k8s.io/cluster-name': 'a', 'topology.cluster.x-k8s.io/owned': '' };
    const ofInfrastructure = { team: 'db', 'mycluster.x-k8s.io/kept': '1' };
    expect(selectLabels(ofCluster, ofInfrastructure)).to.eql({ team: 'web', 'mycluster.x-k8s.io/kept': '1' });
  });

  it('lets exclude win over include, and can be turned off', () => {
    const all = { 'a.io/x': '', 'a.io/y': '', 'a-io/x': '' };
    expect(selectLabels(all, {}, { include: ['a.io/*'], exclude: ['*y'] })).to.have.keys('a.io/x');
    expect(selectLabels(all, all, { enabled: false })).to.eql({});
  });

  it('reads * as any run of characters', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
    const agrees = (pattern, key) =>
      Object.hasOwn(selectLabels({ [key]: '' }, {}, { include: [pattern] }), key) ===
      new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(key);
    fc.assert(fc.property(text('a', 'b', '*'), text('a', 'b'), agrees), { seed: 1, numRuns: 3000 });
  });
});

// What the cloud takes is judged by the simulated cloud's rules, which the contract suite holds to the real one's.
describe('labels as tags', () => {
  it('are key=value, with a colon for the slash, after the tags of the spec', () => {
    const encoded = encodeTags({ labels: { 'example.com/team': 'web', empty: '' }, tags: ['z'] }, NOVA_TAGS);
    expect(encoded).to.deep.include({ tags: ['z', 'empty=', 'example.com:team=web'], shortened: [], omitted: [] });
  });

  it('are always taken by Nova, beside those of other people', () => {
    check(2, labelling, foreignNames('='), (wanted, others) => {
      const { tags } = encodeTags(wanted, NOVA_TAGS, others);
      const all = [...tags, ...others.filter((tag) => !tags.includes(tag))];
      tagsInput.parse(all);
      expect(storableTogether(all), 'can be stored together').to.equal(true);
      for (const tag of tags) {
        expect(fold(tag)).not.to.match(/^capo-ts:/);
        expect(new URL(`http://nova/tags/${encodeURIComponent(tag)}`).pathname).to.match(/^\/tags\/[^/]+$/);
      }
    });
  });

  it('are always taken by Neutron, old or new', () => {
    check(3, labelling, fc.constantFrom(60, 255), (wanted, length) => {
      const { tags } = encodeTags(wanted, { ...NEUTRON_TAGS, length });
      expect(storableTogether(tags), 'can be stored together').to.equal(true);
      for (const tag of tags) expect(tag.length).to.be.within(1, length);
    });
  });

  it('are each there as written, or else reported', () => {
    check(4, labels, (all) => {
      const { tags, shortened, omitted } = encodeTags(only(all), NOVA_TAGS);
      const changed = Object.keys(all).filter((key) => !tags.includes(`${key.replace('/', ':')}=${all[key]}`));
      expect([...shortened, ...omitted]).to.have.members(changed);
      expect(tags).to.have.length(Object.keys(all).length - omitted.length);
    });
  });

  it('do not depend on the order of the labels', () => {
    check(5, labels, (all) => {
      const reversed = Object.fromEntries(Object.entries(all).reverse());
      expect(encodeTags(only(reversed), NOVA_TAGS)).to.eql(encodeTags(only(all), NOVA_TAGS));
    });
  });

  it('change with a value that differs only beyond the limit', () => {
    const tagFor = (end) => encodeTags(only({ key: 'v'.repeat(62) + end }), NOVA_TAGS).tags[0];
    expect(tagFor('a')).not.to.equal(tagFor('b'));
  });
});

describe('labels as metadata', () => {
  it('keep a long value whole, and give way to serverMetadata', () => {
    const wanted = { labels: { 'a.io/b': 'v'.repeat(63), team: 'web' }, metadata: [{ key: 'team', value: 'db' }] };
    expect(encodeMetadata(wanted, 128).metadata).to.eql({ 'a.io:b': 'v'.repeat(63), team: 'db' });
  });

  it('are always taken by Nova, within the quota, and never touch a mark', () => {
    check(6, labelling, fc.integer({ min: 0, max: 128 }), (wanted, quota) => {
      const { metadata } = encodeMetadata(wanted, quota);
      const keys = Object.keys(metadata).map(fold);
      expect(Object.entries(metadataInput.parse(metadata)), 'as read back').to.eql(Object.entries(metadata));
      expect(keys.length).to.be.at.most(quota);
      expect(new Set(keys).size).to.equal(keys.length);
      for (const key of keys) expect(key).not.to.match(/^capo-ts:|^\.+$/);
      for (const value of Object.values(metadata)) expect(storable(value) && value.isWellFormed()).to.equal(true);
    });
  });

  it('are each there as written, or else reported', () => {
    check(7, labels, fc.integer({ min: 0, max: 128 }), (all, quota) => {
      const { metadata, shortened, omitted } = encodeMetadata(only(all), quota);
      const changed = Object.keys(all).filter((key) => metadata[key.replace('/', ':')] !== all[key]);
      expect([...shortened, ...omitted]).to.have.members(changed);
    });
  });
});
