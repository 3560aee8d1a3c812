import { expect } from 'chai';
import { total } from '#hack/bench/results.js';
import { runTrial } from '#hack/bench/trial.js';
import { parseWorkload } from '#hack/bench/workload.js';

const MACHINES = 60;

describe(`the benchmark's counts for ${MACHINES} machines`, () => {
  const measured = {};
  const expectAtMost = (counts, most, keys) =>
    expect(total(counts, keys), JSON.stringify(counts)).to.be.within(1, most);

  before(async function () {
    this.timeout(600_000);
    const phases = ['cluster', 'create', 'relabel', 'delete'];
    const workload = { ...parseWorkload(`sim:${MACHINES}`), phases, clusterApi: false };
    const settings = { latencyMs: 0, buildMs: 1000, deleteMs: 200 };
    for await (const [phase, result] of runTrial({ workload, contender: 'capo-ts', limitMs: 120_000, settings })) {
      expect(result.cutOff, `${phase} was cut off`).to.equal(undefined);
      measured[phase] = result;
    }
  });

  it('are at most 20 requests for the cluster', () => {
    expectAtMost(measured.cluster.requests, 20);
  });

  it('are at most 4 requests to create a machine, polls included', () => {
    expect(measured.create.requests['compute POST /servers']).to.equal(MACHINES);
    expectAtMost(measured.create.requests, 4 * MACHINES);
  });

  it('are at most 4 requests to delete one', () => {
    expect(measured.delete.requests['compute DELETE /servers/{id}']).to.equal(MACHINES);
    expectAtMost(measured.delete.requests, 4 * MACHINES);
  });

  it('are at most 3 edits of each server for a changed label', () => {
    expectAtMost(measured.relabel.requests, 3 * MACHINES, /^compute \w+ \/servers\/{id}/);
  });

  it('include an event for each machine that is created and each that is deleted', () => {
    for (const phase of ['create', 'delete'])
      expect(measured[phase].kubernetesWrites['create events'], phase).to.be.at.least(MACHINES);
  });
});
