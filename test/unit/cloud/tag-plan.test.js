import { expect } from 'chai';
import fc from 'fast-check';
import { NEUTRON_TAGS } from '#cloud/tags/encode.js';
import { hasEdits, planItems, planTagSet } from '#cloud/tags/plan.js';
import { fold, storableTogether } from '#hack/sim/collation.js';
import { metadataInput, tagsInput } from '#hack/sim/nova/labels.js';
import { metadataOf, tagsOf } from '../../support/inspect.js';
import { check, foreignNames, labelling } from './arbitrary.js';

const NOTHING = { labels: {}, tags: [] };
const MARK = { 'capo-ts:owner': 'the mark' };
const only = (labels) => ({ labels, tags: [] });
const quotas = fc.constantFrom(30, 128, Infinity);

/** Each request of a plan, as a change to a server. Nova removes a tag or a key whatever its case. */
function requestsOf({ removeTags, removeKeys, setMetadata, addTags }) {
  const unlike = (name) => (other) => fold(other) !== fold(name);
  const without = (metadata, key) => Object.fromEntries(Object.entries(metadata).filter(([each]) => unlike(key)(each)));
  return [
    ...removeTags.map((tag) => ({ tags }) => ({ tags: tags.filter(unlike(tag)) })),
    ...removeKeys.map((key) => ({ metadata }) => ({ metadata: without(metadata, key) })),
    ({ metadata }) => ({ metadata: { ...metadata, ...setMetadata } }),
    ...addTags.map((tag) => ({ tags }) => ({ tags: tagsInput.parse([...tags, tag]) })),
  ];
}

/** The server after one plan, or after that share of its requests. */
function edited(server, wanted, { quota = 128, share = 1, keepOldHashes } = {}) {
  const requests = requestsOf(planItems(server, wanted, quota, { keepOldHashes }));
  let current = server;
  for (const request of requests.slice(0, Math.round(requests.length * share))) {
    current = { ...current, ...request(current) };
    expect(Object.keys(current.metadata).length, 'metadata items').to.be.at.most(quota);
  }
  expect(storableTogether(current.tags), 'the tags can be stored together').to.equal(true);
  metadataInput.parse(current.metadata);
  return current;
}

const serverWith = (tags = [], keys = []) => ({
  tags,
  metadata: { ...MARK, ...Object.fromEntries(keys.map((key) => [key, 'theirs'])) },
});
const visible = (server) => ({ tags: tagsOf(server), metadata: metadataOf(server) });

/** Other people's names, but for those that a labelling asks for exactly, which become ours. */
function apartFrom(labellings, names) {
  const asked = labellings.flatMap(({ labels, tags, metadata }) => [
    ...Object.entries(labels).flatMap(([key, value]) => [key, `${key}=${value}`]),
    ...tags,
    ...metadata.map(({ key }) => key),
  ]);
  return names.filter((name) => !asked.includes(name));
}

describe("the plan for a server's tags and metadata", () => {
  it('is complete in one go, and gives what a new server would get', () => {
    check(10, labelling, labelling, (before, after) => {
      const server = edited(edited(serverWith(), before), after);
      expect(hasEdits(planItems(server, after, 128))).to.equal(false);
      expect(visible(server)).to.eql(visible(edited(serverWith(), after)));
    });
  });

  it("comes to rest among other people's names and under a small quota", () => {
    check(11, labelling, labelling, foreignNames('='), foreignNames(), quotas, (before, after, tags, keys, quota) => {
      let server = edited(serverWith(tags, keys), before, { quota });
      for (let pass = 0; pass < 3; pass++) server = edited(server, after, { quota });
      expect(hasEdits(planItems(server, after, quota))).to.equal(false);
    });
  });

  it("can be cut off after any request, and loses neither other people's names nor track of ours", () => {
    const edit = fc.record({ wanted: labelling, share: fc.nat(10).map((tenths) => tenths / 10) });
    check(
      12,
      fc.array(edit, { maxLength: 3 }),
      foreignNames('='),
      foreignNames(),
      quotas,
      (edits, tags, keys, quota) => {
        const all = edits.map(({ wanted }) => wanted);
        const original = serverWith(apartFrom(all, tags), apartFrom(all, keys));
        let server = original;
        for (const { wanted, share } of edits) {
          server = edited(server, wanted, { quota, share });
          expect(server.tags).to.include.members(original.tags);
          expect(server.metadata).to.include(original.metadata);
        }
        expect(visible(edited(server, NOTHING, { quota }))).to.eql(visible(original));
      },
    );
  });

  it('removes a tag that lands late, if it was told that a request is in doubt', () => {
    const lost = { ...edited(serverWith(), only({ team: 'web' })), tags: [] };
    const next = edited(lost, only({ team: 'db' }), { keepOldHashes: true });
    const landed = { ...next, tags: [...next.tags, 'team=web'] };
    expect(edited(landed, only({ team: 'db' })).tags).to.eql(['team=db']);
  });

  it("spares somebody else's key that differs from ours only in case, which Nova would delete with ours", () => {
    const ours = edited(serverWith(), only({ team: 'web' }));
    const shared = { ...ours, metadata: { ...ours.metadata, Team: 'theirs' } };
    for (const wanted of [only({ team: 'web' }), NOTHING]) {
      const server = edited(shared, wanted);
      expect(server.metadata).to.include({ Team: 'theirs' });
      expect(hasEdits(planItems(server, wanted, 128))).to.equal(false);
    }
  });

  it('gives a volume metadata and no tags', () => {
    const { addTags, setMetadata } = planItems({ metadata: {} }, only({ team: 'web' }), 128);
    expect(visible({ tags: addTags, metadata: setMetadata })).to.eql({ tags: [], metadata: { team: 'web' } });
  });
});

describe('the plan for a set of tags that is replaced whole', () => {
  const limits = fc.constantFrom(60, 255).map((length) => ({ ...NEUTRON_TAGS, length }));

  it("stays within the limits, comes to rest, and in the end leaves exactly other people's", () => {
    const edits = fc.array(labelling, { maxLength: 3 });
    check(13, edits, foreignNames('='), limits, fc.boolean(), (all, names, limit, keepOldHashes) => {
      const theirs = apartFrom(all, names);
      let tags = theirs;
      for (const wanted of all) {
        ({ tags } = planTagSet(tags, wanted, limit, { keepOldHashes }));
        expect(tags).to.include.members(theirs);
        expect(tags.length).to.be.at.most(limit.count);
        expect(tags.filter(({ length }) => length > limit.length)).to.eql([]);
        expect(storableTogether(tags), 'the tags can be stored together').to.equal(true);
        if (!keepOldHashes) expect(planTagSet(tags, wanted, limit).changed).to.equal(false);
      }
      expect(planTagSet(tags, NOTHING, limit).tags).to.have.members(theirs);
    });
  });

  it('writes nothing where there is nothing to say', () => {
    expect(planTagSet(['theirs'], NOTHING, NEUTRON_TAGS)).to.deep.include({ tags: ['theirs'], changed: false });
  });
});
