import { expect } from 'chai';
import { convert } from '#api/conversion/convert.js';
import { refuse } from '#hack/proxy/faults.js';
import { clusterClass, clusterTemplate, FLAVORS } from '#hack/release/repository.js';
import { startCloud } from '#hack/sim/cloud.js';
import { capoTs, folderWith, yamlOf } from '../../support/command.js';
import { cluster, deployment, GROUP, infrastructure, machine, named, secret } from '../../support/manifests.js';

describe('capo-ts check', () => {
  let cloud;
  before(async () => {
    cloud = await startCloud();
    cloud.addProject('small');
    cloud.setQuota('small', { instances: 10, server_group_members: 4 });
  });
  afterEach(() => cloud.traffic.heal());
  after(() => cloud.stop());

  function check(text, ...args) {
    const cwd = folderWith({ 'cluster.yaml': text, 'clouds.yaml': cloud.cloudsYaml() });
    return capoTs(['check', '-f', 'cluster.yaml', ...args], { cwd, env: { OS_CLIENT_CONFIG_FILE: 'clouds.yaml' } });
  }
  async function report(text, ...args) {
    const { code, stdout, stderr } = await check(text, ...args, '-o', 'json');
    expect(stdout, stderr).to.not.equal('');
    return { code, ...JSON.parse(stdout) };
  }
  const lineOf = (text, piece) => text.slice(0, text.indexOf(piece)).split('\n').length;
  const messagesBy = ({ findings }) => Object.fromEntries(findings.map(({ field, message }) => [field, message]));

  it('names a misspelt flavor, a missing network and too many replicas in one run, and changes nothing', async () => {
    const text = yamlOf(
      cluster({ managedSubnets: undefined, network: named('absent') }, { labels: { 'example.com/team': 'web' } }),
      deployment('workers', 10, { flavor: named('m1.smal') }),
    );
    cloud.traffic.reset();
    const { code, stdout } = await check(text, '--os-cloud', 'small');
    expect(stdout.split('\n').slice(-5)).to.deep.equal([
      `cluster.yaml:${lineOf(text, 'network:')}: error: OpenStackCluster/demo spec.network: network "absent" not found in project small; choose from "public"`,
      `cluster.yaml:${lineOf(text, 'flavor:')}: error: OpenStackMachineTemplate/workers spec.template.spec.flavor: flavor "m1.smal" not found in project small; did you mean "m1.small"?`,
      `cluster.yaml:${lineOf(text, 'replicas:')}: error: MachineDeployment/workers spec.replicas: quota of instances in project small: 10 needed, 1 more for a rollout, but only 10 free; ask for less, or have the quota raised by 1`,
      '3 errors and 0 warnings in 4 objects.',
      '',
    ]);
    expect(stdout)
      .to.match(/example\.com\/team=web +example\.com:team=web\n/)
      .and.match(/instances +10 +1 +0 +10 +no\n/);
    expect(code).to.equal(1);
    expect(cloud.traffic.count(({ method, service }) => method !== 'GET' && service !== 'identity')).to.equal(0);
  });

  it('looks up every kind of reference, even beside a misspelt field', async () => {
    const result = await report(
      yamlOf(
        cluster({
          externalNetwork: named('pubic'),
          controlPlaneAvailabilityZones: ['az1', 'az9'],
          apiServer: { managedLoadBalancer: { provider: 'amfora' } },
        }),
        machine(
          'm',
          {
            image: named('ubuntu-24.4'),
            sshKeyName: 'dmo',
            configDriv: true,
            serverGroup: named('x'),
            securityGroups: [named('defaul')],
            ports: [{ fixedIPs: [{ subnet: named('x') }] }],
            rootVolume: { sizeGiB: 5, type: 'x', availabilityZone: { name: 'x' } },
          },
          { zone: 'zone1' },
        ),
        infrastructure('OpenStackFloatingIPPool', 'p', {
          identityRef: { name: 'c', cloudName: 'c' },
          reclaimPolicy: 'Delete',
          floatingIPNetwork: named('x'),
        }),
      ),
      ...['--os-cloud', 'demo'],
    );
    expect(messagesBy(result)).to.have.all.keys(
      ...[
        'externalNetwork',
        'controlPlaneAvailabilityZones[1]',
        'apiServer.managedLoadBalancer.provider',
        'image',
        'sshKeyName',
      ]
        .concat(['configDriv', 'serverGroup', 'securityGroups[0]', 'ports[0].fixedIPs[0].subnet', 'rootVolume.type'])
        .concat(['rootVolume.availabilityZone', 'failureDomain', 'floatingIPNetwork'])
        .map((field) => `spec.${field}`),
    );
    expect(messagesBy(result)['spec.image']).to.include('did you mean "ubuntu-24.04"?');
  });

  it('offers only external networks in place of an unknown one', async () => {
    cloud.call('network', 'POST', '/networks', { network: { name: 'private' } });
    const result = await report(
      yamlOf(cluster({ externalNetwork: { id: crypto.randomUUID() } })),
      '--os-cloud',
      'demo',
    );
    expect(messagesBy(result)['spec.externalNetwork']).to.match(/choose from "public"$/);
  });

  it('asks for the OpenStackCluster of machines that have no credentials of their own', async () => {
    const { unchecked } = await report(yamlOf(deployment('workers', 1)));
    expect(unchecked.join()).to.include('add its OpenStackCluster, or use --os-cloud or --offline');
  });

  it('reads a v1beta1 List from standard input, and names fields as they were written', async () => {
    const [own, core] = cluster({ apiServer: { managedLoadBalancer: { enabled: true, provider: 'amfora' } } });
    const workers = deployment('workers', 8, {})[1];
    workers.apiVersion = 'cluster.x-k8s.io/v1beta1';
    workers.spec.strategy = { rollingUpdate: { maxSurge: '30%' } };
    const credentials = secret('credentials', {
      'clouds.yaml': cloud.cloudsYaml(['small']).replace('small:', 'openstack:'),
    });
    const old = [own, deployment('workers', 8, {})[0]].map((object) => convert(object, `${GROUP}/v1beta1`));
    const input = JSON.stringify(
      { apiVersion: 'v1', kind: 'List', items: [...old, core, workers, credentials] },
      null,
      4,
    );
    const { stdout } = await capoTs(['check', '-f', '-'], { input });
    expect(stdout).to.include(
      `standard input:${lineOf(input, '"provider"')}: warning: OpenStackCluster/demo spec.apiServerLoadBalancer.provider:`,
    );
    expect(stdout).to.include('8 needed, 3 more for a rollout');
  });

  it('counts a managed server group against its limit of members', async () => {
    const text = yamlOf(
      cluster({ managedServerGroups: { workers: { policy: 'soft-anti-affinity' } } }),
      deployment('workers', 4),
    );
    expect(messagesBy(await report(text, '--os-cloud', 'small'))['spec.replicas']).to.include(
      '5 needed with a rollout, but the limit is 4',
    );
  });

  it('does what it can offline', async () => {
    const [template, workers] = deployment('workers', '3', { sshKeyName: '${KEY}' });
    const labels = { long: 'x'.repeat(63), count: 3 };
    const text = yamlOf(
      cluster({ tags: ['a'], managedSubnet: [] }, { labels }),
      { ...template, metadata: { name: 'worker' } },
      workers,
      secret('credentials', { 'clouds.yaml': 'clouds: {other: {}}' }),
    );
    cloud.traffic.reset();
    const result = await report(text, '--offline');
    expect(messagesBy(result)).to.deep.equal({
      'spec.identityRef': result.findings[0].message,
      'spec.managedSubnet': 'unknown field; did you mean "managedSubnets"?',
      'metadata.labels.long':
        '"long" is too long, collides or has a character that Nova refuses, and gets a hash suffix',
      'metadata.labels.count': 'must be a string: put it in quotes',
      'spec.template.spec.sshKeyName': '${KEY} was never substituted; check the output of "clusterctl generate"',
      'spec.replicas': 'must be a whole number, without quotes',
      'spec.template.spec.infrastructureRef':
        'OpenStackMachineTemplate "workers" is not among the manifests; did you mean "worker"?',
    });
    expect(result.findings[0].message).to.include('no cloud named "openstack"');
    expect(result.tags[0].labels[1].tag).to.match(/^long=x+-[0-9a-f]{8}$/);
    expect([result.code, cloud.traffic.count({})]).to.deep.equal([1, 0]);
  });

  it('exits with 2, never 0, when it has no credentials, no cloud or no manifests', async () => {
    const text = yamlOf(cluster(), deployment('workers', 1));
    const without = await report(text);
    cloud.traffic.intercept({ service: 'image' }, refuse(503));
    const down = await report(text, '--os-cloud', 'demo');
    cloud.traffic.intercept({ service: 'identity' }, refuse(401));
    const refused = await report(text, '--os-cloud', 'demo');
    const empty = await check('', '--offline');
    expect([without.code, down.code, refused.code, empty.code]).to.deep.equal([2, 2, 2, 2]);
    expect(without.unchecked.join()).to.include('--os-cloud');
    expect(down.unchecked.join()).to.include('Glance answered 503');
    expect(empty.stderr).to.include('no Cluster API objects');
  });

  describe('on the shipped templates', () => {
    async function generated(flavor, changes) {
      const variables = {
        CLUSTER_NAME: 'demo',
        KUBERNETES_VERSION: 'v1.34.3',
        CONTROL_PLANE_MACHINE_COUNT: 3,
        WORKER_MACHINE_COUNT: 2,
        OPENSTACK_CLOUD: 'demo',
        OPENSTACK_CLOUD_YAML_B64: btoa(cloud.cloudsYaml(['demo'])),
        OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR: 'm1.medium',
        OPENSTACK_NODE_MACHINE_FLAVOR: 'm1.small',
        OPENSTACK_DNS_NAMESERVERS: '192.0.2.53',
        OPENSTACK_EXTERNAL_NETWORK_ID: cloud.state.networks.all()[0].id,
        OPENSTACK_FAILURE_DOMAIN: 'az1',
        OPENSTACK_IMAGE_NAME: 'ubuntu-24.04',
        OPENSTACK_FLATCAR_IMAGE_NAME: 'ubuntu-24.04',
        ...changes,
      };
      const parts = [await clusterTemplate(flavor), ...(flavor.startsWith('topology') ? [await clusterClass()] : [])];
      return parts
        .join('---\n')
        .replace(/\$\{([A-Z_0-9]+)(?::=([^}]*))?\}/g, (whole, name, fallback) => variables[name] ?? fallback ?? whole);
    }

    for (const flavor of FLAVORS) {
      it(`passes on ${flavor}, and counts its machines`, async () => {
        const { code, findings, unchecked, quotas } = await report(await generated(flavor));
        expect({ code, findings, unchecked }).to.deep.equal({ code: 0, findings: [], unchecked: [] });
        expect(quotas[0].resources.find(({ resource }) => resource === 'cores')).to.include({ needed: 8, surge: 3 });
      });
    }

    it("follows a ClusterClass's patch to the variable that holds a misspelt flavor", async () => {
      const text = await generated('topology', { OPENSTACK_NODE_MACHINE_FLAVOR: 'm1.smal' });
      const { findings } = await report(text);
      expect(findings).to.have.length(1);
      expect(findings[0]).to.include({ object: 'Cluster/demo', line: lineOf(text, 'm1.smal') });
    });

    it('looks for the image of the Kubernetes version, if the Cluster asks the class for that', async () => {
      const asking = async (OPENSTACK_IMAGE_NAME) =>
        (await generated('topology', { OPENSTACK_IMAGE_NAME })).replace(
          '    - name: imageName\n',
          '    - { name: addImageVersion, value: true }\n$&',
        );
      cloud.addImage({ name: 'node #1-v1.34.3' });
      expect((await report(await asking('"node #1"'))).findings).to.deep.equal([]);
      const { findings } = await report(await asking('ubuntu-24.04'));
      expect(findings[0].message).to.include('"ubuntu-24.04-v1.34.3" not found');
    });

    it('warns of a patch that only Cluster API can work out, and does not look up its placeholder', async () => {
      const text = (await generated('topology')).replace(
        '{ variable: workerFlavor }',
        "{ template: '{{ lower .workerFlavor }}' }",
      );
      const { code, findings } = await report(text);
      expect(findings.map(({ message }) => message)).to.deep.equal([
        'only Cluster API can work out this patch, so /spec/template/spec/flavor/filter/name is not checked',
      ]);
      expect(code).to.equal(0);
    });
  });
});
