import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseAllDocuments, stringify } from 'yaml';
import { serveGit, startFlux } from '#hack/guests/flux.js';
import { RUN } from '#hack/guests/paths.js';
import { ROOT } from '#hack/lab/paths.js';
import { run } from '#hack/lab/processes.js';
import { conditionOf } from '../support/guests/kubectl.js';
import { inLab, lab, soon } from '../support/guests/lab.js';
import { workload } from '../support/guests/workload.js';

const REPOSITORY = join(RUN, 'fleet');
const MANIFESTS = join(REPOSITORY, 'clusters/synced.yaml');

const git = (...args) =>
  run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: REPOSITORY });

/** Commits every change, and gives the revision as Flux names it. */
async function commit() {
  await git('add', '--all');
  await git('commit', '--message=Change the clusters');
  return `main@sha1:${(await git('rev-parse', 'HEAD')).trim()}`;
}

function synced(revision) {
  return soon(async () => {
    const kustomization = await lab.management.get('kustomization', 'clusters', '-n', 'flux-system');
    expect(conditionOf(kustomization, 'Ready')?.message).to.equal(`Applied revision: ${revision}`);
  });
}

inLab('the example for Flux', () => {
  const cluster = workload('synced');

  it('applies a cluster from Git, and is Ready only once that is available', async () => {
    await startFlux(lab.management.access);
    mkdirSync(join(REPOSITORY, 'clusters'), { recursive: true });
    await git('init', '--initial-branch=main');
    writeFileSync(join(REPOSITORY, 'clusters/.gitkeep'), '');
    writeFileSync(MANIFESTS, (await cluster.generate('flannel', 1)).map((each) => stringify(each)).join('---\n'));
    const revision = await commit();

    const example = readFileSync(join(ROOT, 'config/examples/flux/clusters.yaml'), 'utf8');
    const [source, kustomization] = parseAllDocuments(example).map((document) => document.toJS());
    source.spec.url = await serveGit(REPOSITORY);
    await lab.management.apply(source, kustomization);

    await synced(revision);
    expect(conditionOf(await lab.management.get('cluster', 'synced'), 'Available')).to.include({ status: 'True' });
    await cluster.connect();
    await cluster.ready(2);
  });

  it('prunes all of it at once, credentials too, and nothing is left', async () => {
    rmSync(MANIFESTS);
    await synced(await commit());
    await cluster.gone();
    await soon(async () => {
      const secrets = (await lab.management.list('secrets')).map(({ metadata }) => metadata.name);
      expect(secrets.filter((name) => name.startsWith('synced-'))).to.deep.equal([]);
    });
  });
});
