import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { batchedReads } from '#cloud/cache/batch.js';

const background = { priority: 'background' };

describe('batched reads', () => {
  let lists, singles, read;

  async function listNumber(count) {
    while (lists.length < count) await nextTurn();
    return lists[count - 1];
  }

  beforeEach(() => {
    [lists, singles] = [[], []];
    const api = {
      list: (query) => new Promise((answer, fail) => lists.push({ query, answer, fail })),
      async get(id) {
        singles.push(id);
        return id === 'gone' ? undefined : { id, alone: true };
      },
    };
    read = batchedReads(api, { project_id: 'demo' });
  });

  it('share one list, and ask by id for what it lacks', async () => {
    const reads = ['a', 'b', 'unlisted', 'gone'].map((id) => read(id, background));
    const { query, answer } = await listNumber(1);
    expect(query).to.eql({ project_id: 'demo', id: ['a', 'b', 'unlisted', 'gone'] });
    answer([{ id: 'b' }, { id: 'a' }]);
    expect(await Promise.all(reads)).to.eql([{ id: 'a' }, { id: 'b' }, { id: 'unlisted', alone: true }, undefined]);
    expect(singles).to.eql(['unlisted', 'gone']);
  });

  it('are never answered by a list that had already left', async () => {
    const early = read('a', background);
    const first = await listNumber(1);
    const late = read('a', background);
    first.answer([{ id: 'a', tags: [] }]);
    (await listNumber(2)).answer([{ id: 'a', tags: ['theirs'] }]);
    expect([(await early).tags, (await late).tags]).to.eql([[], ['theirs']]);
  });

  it('name at most 50 ids in a list, and outlive the failure of one', async () => {
    const reads = Promise.allSettled(Array.from({ length: 51 }, (_, index) => read(`${index}`, background)));
    (await listNumber(1)).fail(new Error('Neutron is down'));
    (await listNumber(2)).answer([{ id: '50' }]);
    expect((await reads).map(({ status }) => status)).to.eql([...Array(50).fill('rejected'), 'fulfilled']);
  });

  it('hold up no urgent read', async () => {
    void read('a', background);
    await listNumber(1);
    expect(await read('b', {})).to.eql({ id: 'b', alone: true });
  });
});
