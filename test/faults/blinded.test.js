import { expect } from 'chai';
import { ResourceCache } from '#cloud/cache/resource-cache.js';
import { WITH_FAULTS } from './lives.js';
import { playSeed } from './random.js';
import { sweep } from './sweep.js';

const MOST_SEEDS = 30;

describe('With the look-up by mark switched off', () => {
  const { known } = ResourceCache.prototype;
  before(() => (ResourceCache.prototype.known = () => []));
  after(() => (ResourceCache.prototype.known = known));

  it('the sweep finds the network that a lost reply leaves', async () => {
    const found = [];
    const lost = { phase: 'cluster', write: 'network POST /networks demo #1', fault: 'reply lost' };
    await sweep(WITH_FAULTS, [lost], ({ failure }) => found.push(failure));
    expect(found).to.have.length(1);
    expect(found[0]).to.match(/^promise \d: unwanted networks/);
  });

  it('the random test finds a leak', async () => {
    let failure;
    for (let seed = 1; seed <= MOST_SEEDS && !/unwanted|outlives/.test(failure); seed++) {
      ({ failure } = await playSeed(seed));
    }
    expect(failure).to.match(/^promise \d: .*(unwanted|outlives)/);
  }).timeout(0);
});
