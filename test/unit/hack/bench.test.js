import { expect } from 'chai';
import { chart } from '#hack/bench/chart.js';
import { deploymentIn } from '#hack/bench/deployment.js';
import { table } from '#hack/bench/table.js';
import { parseWorkload } from '#hack/bench/workload.js';

const trial = (workload, contender, create) => ({ workload, contender, phases: { create } });

function cells(trials, work) {
  const row = table(trials, 'CAPO')
    .split('\n')
    .find((line) => line.startsWith(`| ${work}`));
  return row.split('|').map((cell) => cell.trim());
}
const result = (trials, work = 'Time to create') => cells(trials, work).at(-2);

describe("the benchmark's report", () => {
  const ours = (seconds) => trial('lab:1', 'capo-ts', { seconds });

  it('compares with the better run of the peer', () => {
    const peers = [trial('lab:1', 'peer', { seconds: 600 }), trial('lab:1', 'peer-raised', { seconds: 120 })];
    expect(result([ours(40), ...peers])).to.equal('met');
    expect(result([ours(41), ...peers])).to.equal('**missed**');
  });

  it('takes a run that was cut off for a lower bound', () => {
    const peer = trial('lab:1', 'peer', { seconds: 120, cutOff: true });
    expect(cells([ours(40), peer], 'Time to create')).to.include('more than 120 s');
    expect(result([ours(40), peer])).to.equal('met');
    expect(result([ours(41), peer])).to.equal('unknown');
    expect(result([trial('lab:1', 'capo-ts', { seconds: 10, cutOff: true }), peer])).to.equal('unknown');
  });

  it('takes the median of the runs', () => {
    expect(cells([ours(90), ours(10), ours(30)], 'Time to create')).to.include('30 s');
  });

  it("gives a neighbour's delay against its own time on an idle manager", () => {
    const phases = { alone: { newMachineSeconds: 11 }, hang: { newMachineSeconds: 13.5 } };
    const row = cells([{ workload: 'neighbour:1000', contender: 'capo-ts', phases }], 'Delay of a new machine');
    expect(row).to.include.members(['2.5 s', '**missed**']);
  });

  it('says so when a figure that a target needs is lacking', () => {
    expect(result([ours(40)])).to.equal('not measured');
  });

  it('counts events and refused writes among the Kubernetes writes', () => {
    const kubernetesWrites = { 'patch machines': 5000, 'create events': 900, 'patch machines (409)': 200 };
    const trials = [trial('sim:1000', 'capo-ts', { seconds: 1, kubernetesWrites })];
    expect(cells(trials, 'Kubernetes writes')).to.include('6.1');
  });

  it('runs the clock until the last write', () => {
    const trials = [trial('sim:1000', 'capo-ts', { seconds: 20, aftermathSeconds: 7 })];
    expect(cells(trials, 'Time to create')).to.include('27 s');
  });

  it("keeps the peer's name as text in the chart", () => {
    expect(chart([trial('lab:1', 'peer', { seconds: 1 })], '<b>')).to.include('&#60;b&#62;');
  });

  it('gives a manager the variables that its Deployment spells out', () => {
    const env = [
      { name: 'GOGC', value: '50' },
      { name: 'POD_NAME', valueFrom: {} },
    ];
    const spec = { template: { spec: { containers: [{ env }] } } };
    const components = JSON.stringify({ kind: 'Deployment', metadata: { namespace: 'peer' }, spec });
    expect(deploymentIn(components)).to.eql({ namespace: 'peer', env: { GOGC: '50' } });
    expect(() => deploymentIn('kind: Service')).to.throw('no Deployment');
  });

  it('spreads 10,000 machines over 100 clusters and 20 projects', () => {
    expect(parseWorkload('sim:10000')).to.include({ clusters: 100, projects: 20, clusterApi: false });
  });

  it('refuses a workload that it does not know', () => {
    for (const name of ['sim', 'sim:0', 'sim:1e3', 'constructor:5'])
      expect(() => parseWorkload(name), name).to.throw('such as sim:1000');
  });
});
