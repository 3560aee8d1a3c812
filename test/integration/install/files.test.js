import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { ourComponents } from '#hack/lab/components.js';
import { CAPO_TS } from '#hack/lab/manager.js';
import { ROOT } from '#hack/lab/paths.js';
import { capture, run, scratchDirectory } from '#hack/lab/processes.js';
import { tool } from '#hack/lab/tools.js';
import { writeRelease } from '#hack/release/repository.js';
import { scenario } from '../../support/scenario.js';

const IMAGE = 'registry.example.com:5000/platform/capo-ts:v0.1.0';
const manifests = (...args) => capture(process.execPath, [CAPO_TS, 'manifests', ...args]);

function byName(yaml) {
  const objects = parseAllDocuments(yaml).map((document) => document.toJS());
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

describe('capo-ts manifests', () => {
  it('prints what kustomize builds, all of it labelled as ours, and warns of the placeholder image', async () => {
    const { stdout, stderr } = await manifests();
    const objects = byName(stdout);
    expect(objects).to.deep.equal(byName(await ourComponents()));
    for (const { metadata } of Object.values(objects)) {
      expect(metadata.labels).to.include({ 'cluster.x-k8s.io/provider': 'infrastructure-openstack-ts' });
    }
    expect(stderr).to.include('--image');
  });

  for (const image of ['capo-ts:v1', 'example.com/capo-ts', 'example.com/Capo:v1', 'example.com/a:v1\n  b: c']) {
    it(`refuses the image ${JSON.stringify(image)}`, async () => {
      const { code, stdout, stderr } = await manifests('--image', image);
      expect({ code, stdout }).to.deep.equal({ code: 2, stdout: '' });
      expect(stderr).to.include('needs a registry');
    });
  }

  scenario(
    'gives a Deployment with the image asked for, whose Pods pass the restricted security standard',
    async (t) => {
      const { spec } = byName((await manifests('--image', IMAGE)).stdout)['Deployment/capo-ts-controller-manager'].spec
        .template;
      expect(spec.containers[0]).to.include({ name: 'manager', image: IMAGE });
      await t.patch('Namespace', t.namespace, {
        metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      });
      await t.kubectl(['create', 'serviceaccount', spec.serviceAccountName]);
      const create = (spec) =>
        t.kubectl(
          ['create', '--dry-run=server', '-f', '-'],
          JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'manager' }, spec }),
        );
      await t.eventually(async () =>
        expect(await create({ ...spec, securityContext: {} }).catch((error) => error.message)).to.include(
          'violates PodSecurity',
        ),
      );
      await t.eventually(async () => expect(await create(spec)).to.include('created'));
    },
  );
});

describe('npm run release', () => {
  it("writes a clusterctl repository for the package's version", async () => {
    const out = scratchDirectory('release');
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    await run(process.execPath, [join(ROOT, 'dist/hack/release/main.js'), '--image', IMAGE, '--out', out]);
    expect(readdirSync(join(out, `infrastructure-openstack-ts/v${version}`))).to.have.members([
      'metadata.yaml',
      'infrastructure-components.yaml',
      'clusterclass-openstack-ts.yaml',
      ...['', '-flannel', '-without-lb', '-kube-vip', '-flatcar', '-topology', '-topology-flannel'].map(
        (flavor) => `cluster-template${flavor}.yaml`,
      ),
    ]);
  });

  it('refuses a version that metadata.yaml does not cover', async () => {
    const outcome = await writeRelease({ out: scratchDirectory('release'), version: 'v99.0.0', image: IMAGE }).catch(
      (error) => error.message,
    );
    expect(outcome).to.include('no release series for v99.0.0');
  });
});

describe('the GitHub workflows', () => {
  it('pass actionlint', async () => {
    const folder = join(ROOT, '.github/workflows');
    const workflows = readdirSync(folder).map((name) => join(folder, name));
    expect(await run(await tool('actionlint'), workflows, { cwd: ROOT })).to.equal('');
  });
});

describe('the health check for Argo CD', () => {
  const { data } = parse(readFileSync(join(ROOT, 'config/examples/argocd/health.yaml'), 'utf8'));
  const script = data['resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackMachine'];
  const statusOf = (observedGeneration, conditions) =>
    `{ observedGeneration = ${observedGeneration}, conditions = { ${Object.entries(conditions).map(([type, status]) => `{ type = "${type}", status = "${status}" }`)} } }`;

  for (const [health, when, status] of [
    ['Progressing', 'there is no status', 'nil'],
    ['Progressing', 'the status is of an earlier spec', statusOf(1, { Ready: 'True' })],
    ['Progressing', 'it waits', statusOf(2, { Ready: 'False' })],
    ['Degraded', 'something needs fixing', statusOf(2, { Ready: 'False', Stalled: 'True' })],
    ['Suspended', 'it is paused', statusOf(1, { Paused: 'True' })],
    ['Healthy', 'it is ready', statusOf(2, { Ready: 'True', Paused: 'False' })],
  ]) {
    it(`says ${health} when ${when}`, async () => {
      const input = `obj = { metadata = { generation = 2 }, status = ${status} }\nio.write((function()\n${script}\nend)().status)`;
      expect(await run(await tool('lua'), ['-'], { input })).to.equal(health);
    });
  }
});
