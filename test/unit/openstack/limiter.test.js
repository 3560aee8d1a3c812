import { expect } from 'chai';
import { Limiter } from '#openstack/limiter.js';
import { RateLimiter } from '#openstack/rate-limiter.js';
import { sleep } from '#runtime/clock.js';
import { manualClock } from './manual-clock.js';

const signal = new AbortController().signal;

/** Keeps 100 callers busy for `seconds` of simulated time. `serve` gives a latency, or nothing to refuse. */
async function load(seconds, serve, services = 1) {
  const clock = manualClock(0);
  const rateLimiter = new RateLimiter();
  const limiters = Array.from({ length: services }, () => new Limiter(clock, rateLimiter));
  const stop = new AbortController();
  const seen = { accepted: 0, refused: 0, running: 0, most: 0, sent: limiters.map(() => 0) };
  const caller = async (service) => {
    const limiter = limiters[service];
    for (let slot; !(slot = await limiter.acquire('normal', stop.signal)).denied; slot.release()) {
      seen.sent[service]++;
      seen.most = Math.max(seen.most, ++seen.running);
      const latency = serve(clock.now(), seen.running);
      await sleep(clock, latency ?? 5, new AbortController().signal);
      seen.running--;
      seen[latency ? 'accepted' : 'refused']++;
      if (latency) slot.answered('get', latency);
      else slot.refused(1000);
    }
  };
  for (let count = 0; count < 100; count++) void caller(count % services);
  await clock.advance(seconds * 1000);
  stop.abort();
  return { ...seen };
}

const RATE_LIMITS = {
  'fixed window'(perSecond) {
    const counts = [];
    return (now) => {
      const second = Math.floor(now / 1000);
      counts[second] = (counts[second] ?? 0) + 1;
      return counts[second] <= perSecond ? 30 : undefined;
    };
  },
  'token bucket'(perSecond) {
    let [tokens, last] = [perSecond, 0];
    return (now) => {
      [tokens, last] = [Math.min(perSecond, tokens + ((now - last) * perSecond) / 1000), now];
      if (tokens < 1) return undefined;
      tokens--;
      return 30;
    };
  },
};

describe('the limiter of an OpenStack service', () => {
  for (const [kind, limit] of Object.entries(RATE_LIMITS)) {
    for (const perSecond of [5, 20]) {
      it(`uses a ${kind} of ${perSecond} a second near its limit, with few refusals`, async () => {
        const { accepted, refused } = await load(120, limit(perSecond));
        expect(accepted / 120).to.be.above(perSecond * 0.88);
        expect(refused).to.be.below(50);
      });
    }
  }

  it("shares a gateway's limit evenly with another service", async () => {
    const { accepted, refused, sent } = await load(60, RATE_LIMITS['fixed window'](20), 2);
    expect(accepted / 60).to.be.above(20 * 0.88);
    expect(refused).to.be.below(30);
    expect(sent[0] / sent[1]).to.be.closeTo(1, 0.1);
  });

  it('passes no more than a second of a long Retry-After on to that service', async () => {
    const [clock, rateLimiter] = [manualClock(0), new RateLimiter()];
    const [nova, octavia] = [new Limiter(clock, rateLimiter), new Limiter(clock, rateLimiter)];
    (await octavia.acquire('normal', signal)).refused(3_600_000);
    const slot = nova.acquire('normal', signal);
    await clock.advance(1000);
    expect(await Promise.race([slot, 'still waiting'])).to.have.property('release');
    expect(await octavia.acquire('normal', signal)).to.include({ denied: 'paused' });
  });

  it('forgets a stray 429', async () => {
    let first = true;
    const { running } = await load(125, () => (first ? void (first = false) : 1000));
    expect(running).to.equal(64);
  });

  it('eases off when latency grows with load, but keeps the cloud busy', async () => {
    const { most, running } = await load(300, (now, running) => (now < 100 ? 100 : running * 300));
    expect(most).to.be.below(32);
    expect(running).to.be.at.least(8);
  });

  it('does not starve a cloud on which every request takes seconds', async () => {
    const { running } = await load(300, (now) => (now < 100 ? 100 : 4000));
    expect(running).to.be.at.least(16);
  });

  it('serves normal requests first, and keeps room for them', async () => {
    const clock = manualClock();
    const limiter = new Limiter(clock);
    const granted = [];
    const ask = async (priority, count) => {
      for (let left = count; left > 0; left--)
        limiter.acquire(priority, signal).then((slot) => granted.push({ priority, slot }));
      await clock.advance(0);
    };
    await ask('background', 50);
    await ask('normal', 9);
    expect(granted.map(({ priority }) => priority)).to.deep.equal([
      ...Array(8).fill('background'),
      ...Array(8).fill('normal'),
    ]);
    granted[0].slot.release();
    await clock.advance(0);
    expect(granted.slice(16).map(({ priority }) => priority)).to.deep.equal(['normal']);
  });
});
