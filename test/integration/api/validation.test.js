import { expect } from 'chai';
import fc from 'fast-check';
import { convert } from '#api/conversion/convert.js';
import { V1BETA1 } from '#api/resources.js';
import { validateObject } from '#api/validate.js';
import { capture } from '#hack/lab/processes.js';
import { tool } from '#hack/lab/tools.js';
import { servedVersions, valuesOf } from '../../support/arbitrary-objects.js';
import { clusterSpec, infrastructure, machineSpec, machineTemplate, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const cluster = (spec) => infrastructure('OpenStackCluster', 'demo', clusterSpec(spec));
const machine = (spec) => infrastructure('OpenStackMachine', 'demo', machineSpec(spec));
const hint = (value) => machine({ schedulerHintAdditionalProperties: [{ name: 'hint', value }] });
const zone = (availabilityZone) => machine({ rootVolume: { sizeGiB: 1, availabilityZone } });
const subnets = (...managedSubnets) => cluster({ managedSubnets });
const isolated = { enableExternalNetwork: false, apiServer: { enableFloatingIP: false } };

const onEitherSideOfEachRule = [
  ...[{}, { name: 'a' }, { from: 'Machine' }, { from: 'Machine', name: 'a' }].map(zone),
  ...['Bool', 'String', 'Number'].flatMap((type) =>
    [{}, { bool: false }, { string: 'a' }, { number: 0 }].map((value) => hint({ type, ...value })),
  ),
  ...['10.1.0.0/24', 'fd00::/64'].flatMap((cidr) => [
    subnets({ cidr, ipv6Mode: 'slaac' }),
    subnets({ cidr: '10.0.0.0/24' }, { cidr }),
  ]),
  ...[{}, { enabled: false }, { spec: machineSpec() }].map((bastion) => cluster({ bastion })),
  ...[{}, { enabled: false }].map((managedVIP) => cluster({ apiServer: { managedVIP, managedLoadBalancer: {} } })),
  ...['Secret', 'ApplicationCredential'].flatMap((type) =>
    [{}, { name: 'a', cloudName: 'a' }, { rotation: 'a' }].map((fields) =>
      cluster({ workloadCloudConfig: { credentials: { type, ...fields } } }),
    ),
  ),
  cluster(isolated),
  cluster({ enableExternalNetwork: false }),
  cluster({ ...isolated, bastion: { enabled: false, floatingIP: '192.0.2.7' } }),
  machine({ flavor: undefined }),
].flatMap((object) => [object, convert(object, V1BETA1)]);

const atRandom = servedVersions.flatMap(({ kind, apiVersion, schema }) =>
  fc
    .sample(valuesOf(schema.properties.spec, { sparseness: 3 }), { seed: 7, numRuns: 15 })
    .map((spec) => ({ apiVersion, kind, spec })),
);

function ruleMessages(node) {
  if (typeof node !== 'object') return [];
  return [
    ...(node['x-kubernetes-validations'] ?? []).map(({ message }) => message),
    ...Object.values(node).flatMap(ruleMessages),
  ];
}

describe('validation at apply time', () => {
  scenario('the API server and validateObject refuse the same objects, and every CEL rule fires', async (t) => {
    const items = [...onEitherSideOfEachRule, ...atRandom].map((object, index) => ({
      ...object,
      metadata: { name: `case-${index}` },
    }));
    const { stdout, stderr } = await capture(
      await tool('kubectl'),
      ['create', '--dry-run=server', '-n', t.namespace, '-o', 'name', '-f', '-'],
      {
        input: items.map((item) => JSON.stringify(item)).join('\n'),
        env: { KUBECONFIG: t.plane.kubeconfig, KUBECACHEDIR: `${t.plane.directory}/kubectl-cache` },
      },
    );
    const accepted = new Set(stdout.match(/case-\d+/g));
    expect(accepted.size, stderr).to.be.above(items.length / 4);

    const problems = items.map(validateObject);
    items.forEach((item, index) => {
      expect(accepted.has(item.metadata.name), JSON.stringify([item, problems[index]])).to.equal(
        problems[index].length === 0,
      );
    });
    for (const message of new Set(ruleMessages(servedVersions))) {
      expect(stderr).to.include(message);
      expect(problems.flat().map((problem) => problem.message)).to.include(message);
    }
  });

  scenario('kubectl names the field of a refused edit in the version that was applied', async (t) => {
    const refusalOf = (object) =>
      t.kubectl(['apply', '--server-side', '-f', '-'], JSON.stringify(object)).catch((error) => error.message);
    await t.kubectl(['apply', '--server-side', '-f', '-'], JSON.stringify(machineTemplate('demo')));
    const edited = machineTemplate('demo', { flavor: named('other') });
    expect(await refusalOf(edited)).to.include('spec.flavor.filter.name: cannot be changed');
    expect(await refusalOf(convert(edited, V1BETA1))).to.include('spec.flavor: cannot be changed');
  });

  scenario('a status written through v1beta1 is read back as it was written', async (t) => {
    const old = { kind: 'OpenStackCluster', apiVersion: V1BETA1 };
    const failed = { type: 'Ready', status: 'False', severity: 'Error', lastTransitionTime: '2026-01-02T03:04:05Z' };
    const status = {
      ready: true,
      failureReason: 'UpdateError',
      failureDomains: { a: { controlPlane: true } },
      conditions: [failed],
    };
    await t.apply({ ...cluster(), metadata: { name: 'demo', annotations: { 'cluster.x-k8s.io/managed-by': 'test' } } });
    await t.patch(old, 'demo', { status }, { subresource: 'status' });
    expect((await t.get(old, 'demo')).status).to.deep.equal(status);
    expect((await t.get('OpenStackCluster', 'demo')).status.initialization).to.deep.equal({ provisioned: true });
  });
});
