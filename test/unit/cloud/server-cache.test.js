import { expect } from 'chai';
import { ServerCache } from '#cloud/cache/server-cache.js';
import { ManualClock } from '../../support/clock.js';

describe('the cache of servers', () => {
  const poll = (whole) => (cache, reader) => Object.assign(cache, { poll: { whole } }).list(reader, {});
  const listByName = (cache, reader) =>
    cache.listSome(reader, async () => (await reader.kind.search({ name: '^worker' })).items);

  for (const [list, send, filters] of [
    ['a list of every server', poll(true), []],
    ['a list of changes', poll(false), ['changes-since']],
    ['a list by name', listByName, ['name']],
  ]) {
    it(`forgets a server that ${list} shows as DELETED, and queues its owner`, async () => {
      const clock = new ManualClock();
      const cache = new ServerCache({ clock, activity: {}, onWatched() {}, onProgress() {} });
      let status = 'ACTIVE';
      const queries = [];
      const search = async (query) => {
        queries.push(query);
        return { items: [{ id: 'server', status }], startedAt: clock.now() };
      };
      const reader = { kind: { search, markOf: () => ({ owner: 'machine' }) }, ask: (request) => request() };
      await cache.list(reader, {});
      expect(cache.store.ofOwner('machine')).to.have.length(1);

      const queued = [];
      cache.watch('machine', (priority) => queued.push(priority));
      cache.lists.listedAt = clock.now();
      status = 'DELETED';
      await send(cache, reader);
      expect(Object.keys(queries[1])).to.eql(filters);
      expect([cache.store.ofOwner('machine'), queued]).to.eql([[], ['normal']]);
    });
  }
});
