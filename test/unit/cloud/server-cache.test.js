import { expect } from 'chai';
import { ServerCache } from '#cloud/cache/server-cache.js';
import { ManualClock } from '../../support/clock.js';

describe('the cache of servers', () => {
  for (const [list, whole] of [
    ['a list of every server', true],
    ['a list of changes', false],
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
      cache.poll = { whole };
      status = 'DELETED';
      await cache.list(reader, {});
      expect('changes-since' in queries[1]).to.equal(!whole);
      expect([cache.store.ofOwner('machine'), queued]).to.eql([[], ['normal']]);
    });
  }
});
