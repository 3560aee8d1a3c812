import { expect } from 'chai';
import { convert } from '#api/conversion/convert.js';
import { V1BETA1, V1BETA2 } from '#api/resources.js';
import { run } from '#hack/lab/processes.js';
import { tool } from '#hack/lab/tools.js';
import { clusterSpec, infrastructure, machineSpec } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { throughCapoTypes } from '../../unit/api/capo-fields.js';

const FINALIZER = 'example.com/typed';
const metadata = { labels: { team: 'web' } };
const everyAddedField = clusterSpec({
  managedSubnets: [{ cidr: '10.6.0.0/24' }, { cidr: 'fd00::/64', ipv6Mode: 'slaac' }],
  apiServer: { managedVIP: {} },
  managedServerGroups: { controlPlane: { policy: 'soft-anti-affinity' } },
  labelPropagation: { include: ['team'] },
  labelNodesWithHostID: false,
});
const cluster = (name, spec) => infrastructure('OpenStackCluster', name, clusterSpec(spec));

const OBJECTS = [
  infrastructure('OpenStackCluster', 'demo', everyAddedField),
  infrastructure('OpenStackClusterTemplate', 'demo', { template: { metadata, spec: everyAddedField } }),
  infrastructure('OpenStackMachineTemplate', 'demo', { template: { metadata, spec: machineSpec() } }),
];

const send = (t, args, object) => t.kubectl([...args, '-f', '-'], JSON.stringify(object));

/** A PUT that names no field manager, as client-go's `Update` is. */
function put(t, object, query = '') {
  const { apiVersion, kind, metadata } = object;
  const path = `/apis/${apiVersion}/namespaces/${t.namespace}/${kind.toLowerCase()}s/${metadata.name}`;
  return send(t, ['replace', '--validate=false', '--raw', path + query], object);
}

/** Reads an object into CAPO's types, changes it and writes it back, again if a controller was quicker. */
function update(t, { kind, apiVersion, metadata }, change, write = put) {
  return t.eventually(async () => {
    const typed = throughCapoTypes(await t.get({ kind, apiVersion }, metadata.name));
    change(typed);
    return write(t, typed).catch((error) => (/has been modified/.test(error.message) ? Promise.reject(error) : error));
  });
}

const addFinalizer = ({ metadata }) => (metadata.finalizers = [...(metadata.finalizers ?? []), FINALIZER]);

async function expectSpecKept(t, object, write) {
  const stored = () => t.get(object.kind, object.metadata.name);
  const before = await stored();
  expect(await update(t, object, addFinalizer, write), object.kind).to.be.a('string');
  const { metadata, spec } = await stored();
  expect(metadata.finalizers).to.include(FINALIZER);
  expect(spec, object.kind).to.eql(before.spec);
  expect(metadata.generation).to.equal(before.metadata.generation);
}

describe("an update by a client built on CAPO's types", () => {
  for (const version of [V1BETA1, V1BETA2]) {
    scenario(`in ${version} is accepted and keeps every added field, on every kind`, async (t) => {
      await t.apply(OBJECTS);
      for (const object of OBJECTS) await expectSpecKept(t, convert(object, version));
    });
  }

  scenario('keeps them when it is made with kubectl replace', async (t) => {
    await send(t, ['apply'], OBJECTS[0]);
    await expectSpecKept(t, convert(OBJECTS[0], V1BETA1), (t, object) => send(t, ['replace'], object));
  });

  scenario('keeps them on a running cluster, beside its own edit, whatever its field manager', async (t) => {
    const running = await t.cluster(everyAddedField);
    const edit = ({ spec }) => (spec.managedSubnets[0].dnsNameservers = ['192.0.2.53']);
    const expected = structuredClone(running);
    edit(expected);

    const dryRun = await update(t, running, edit, (t, object) => put(t, object, '?dryRun=All'));
    expect(JSON.parse(dryRun).spec).to.eql(expected.spec);
    expect((await t.get('OpenStackCluster', 'demo')).spec).to.eql(running.spec);

    // The one that applied the fields.
    await update(t, running, edit, (t, object) => put(t, object, '?fieldManager=lab'));
    expect((await t.get('OpenStackCluster', 'demo')).spec).to.eql(expected.spec);
  });

  scenario('leaves them with their owner, who can still edit their list and remove them', async (t) => {
    const flux = ['apply', '--server-side', '--field-manager=kustomize-controller'];
    const subnets = (dnsNameservers) => [{ cidr: 'fd00::/64', ipv6Mode: 'slaac', dnsNameservers }];
    await send(t, flux, cluster('demo', { managedSubnets: subnets(), labelNodesWithHostID: false }));
    await expectSpecKept(t, convert(cluster('demo'), V1BETA1));
    await send(t, flux, cluster('demo', { managedSubnets: subnets(['fd00::53']) }));
    const { spec } = await t.get('OpenStackCluster', 'demo');
    expect(spec).to.not.have.property('labelNodesWithHostID');
    expect(spec.managedSubnets).to.eql(subnets(['fd00::53']));
  });
});

describe('the last added field', () => {
  const added = { labelNodesWithHostID: false };
  const removal = JSON.stringify({ spec: { labelNodesWithHostID: null } });

  scenario('can be removed with kubectl and by server-side apply', async (t) => {
    const applied = {
      'client-side': ['apply'],
      'server-side': ['apply', '--server-side'],
      flux: ['apply', '--server-side', '--field-manager=kustomize-controller'],
      helm: ['apply', '--field-manager=helm'],
    };
    for (const [name, args] of Object.entries(applied)) {
      await send(t, args, cluster(name, added));
      await send(t, args, cluster(name));
    }
    await t.apply(cluster('patch', added), cluster('edit', added));
    await t.kubectl(['patch', 'openstackcluster', 'patch', '--type=merge', '-p', removal]);
    await run(await tool('kubectl'), ['edit', '-n', t.namespace, 'openstackcluster', 'edit'], {
      env: {
        KUBECONFIG: t.plane.kubeconfig,
        KUBECACHEDIR: `${t.plane.directory}/kubectl-cache`,
        KUBE_EDITOR: 'sed -i.bak /labelNodesWithHostID/d',
      },
    });

    const clusters = await t.list('OpenStackCluster');
    expect(clusters).to.have.length(6);
    for (const { metadata, spec } of clusters) expect(spec, metadata.name).to.not.have.property('labelNodesWithHostID');
  });

  scenario("of a running cluster can be removed by any client's patch", async (t) => {
    await t.cluster(added);
    await t.kubectl(['patch', 'openstackcluster', 'demo', '--field-manager=script', '--type=merge', '-p', removal]);
    expect((await t.get('OpenStackCluster', 'demo')).spec).to.not.have.property('labelNodesWithHostID');
  });
});

describe("a cluster's endpoint", () => {
  scenario('stays when it is cleared, so that no second step can set another', async (t) => {
    const controlPlaneEndpoint = { host: 'api.example.com', port: 443 };
    await t.apply(cluster('demo', { controlPlaneEndpoint }));
    const edit = (value) => t.patch('OpenStackCluster', 'demo', { spec: { controlPlaneEndpoint: value } });
    for (const cleared of [null, { host: '' }, { port: 0 }])
      expect((await edit(cleared)).spec.controlPlaneEndpoint).to.eql(controlPlaneEndpoint);
    expect(await t.refusal(edit({ host: 'other.example.com' }))).to.include('spec.controlPlaneEndpoint.host');
  });
});
