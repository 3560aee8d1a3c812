import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { startCloud } from '#hack/sim/cloud.js';
import { capoTs, folderWith, yamlOf } from '../../support/command.js';
import { cluster, machine, named } from '../../support/manifests.js';

describe('capo-ts check calls no error what the manager accepts', () => {
  let cloud;
  before(async () => (cloud = await startCloud()));
  afterEach(() => cloud.traffic.heal());
  after(() => cloud.stop());

  /** Each finding as its severity and field. */
  async function findingsOf(objects, args = ['--os-cloud', 'demo']) {
    const cwd = folderWith({ 'cluster.yaml': yamlOf(...objects), 'clouds.yaml': cloud.cloudsYaml() });
    const env = { OS_CLIENT_CONFIG_FILE: 'clouds.yaml' };
    const { stdout, stderr } = await capoTs(['check', '-f', 'cluster.yaml', '-o', 'json', ...args], { cwd, env });
    expect(stdout, stderr).to.not.equal('');
    return JSON.parse(stdout).findings.map(({ severity, field }) => `${severity} ${field}`);
  }

  it('warns of what the cloud may replace, or take unseen', async () => {
    const managedLoadBalancer = { provider: 'f5', flavor: 'huge' };
    const spec = {
      securityGroups: [{ id: crypto.randomUUID() }],
      rootVolume: { sizeGiB: 20, type: 'private', availabilityZone: { name: 'elsewhere' } },
    };
    const objects = [cluster({ apiServer: { managedLoadBalancer }, controlPlaneAvailabilityZones: ['az9'] })];
    expect(await findingsOf([...objects, machine('m', spec)])).to.have.members([
      'warning spec.apiServer.managedLoadBalancer.provider',
      'warning spec.apiServer.managedLoadBalancer.flavor',
      'warning spec.controlPlaneAvailabilityZones[0]',
      'warning spec.securityGroups[0]',
      'warning spec.rootVolume.type',
      'warning spec.rootVolume.availabilityZone',
    ]);
  });

  it('fails only the names that it may not look up', async () => {
    cloud.traffic.intercept({ path: /^\/(images|flavors|os-keypairs|os-availability-zone|extensions)/ }, refuse(403));
    const spec = { flavor: { id: '2' }, sshKeyName: 'demo', trunk: true };
    expect(await findingsOf([cluster(), machine('m', spec, { zone: 'az1' })])).to.eql(['error spec.image']);
  });

  it('only warns of zone:host, and takes what the cluster itself will create', async () => {
    const spec = {
      rootVolume: { sizeGiB: 20, availabilityZone: { from: 'Machine' } },
      securityGroups: [named('k8s-cluster-default-demo-secgroup-worker')],
      ports: [
        {
          network: named('k8s-clusterapi-cluster-default-demo'),
          fixedIPs: [{ subnet: { filter: { cidr: '10.6.0.0/24' } } }],
        },
      ],
    };
    expect(await findingsOf([cluster(), machine('m', spec, { zone: 'az1:host-1' })])).to.eql([
      'warning spec.failureDomain',
    ]);
  });

  it('only warns of a managed VIP on a network that is not shared with the project', async () => {
    const spec = { managedSubnets: undefined, network: named('public'), apiServer: { managedVIP: {} } };
    expect(await findingsOf([cluster(spec)])).to.eql(['warning spec.network', 'warning spec.apiServer.managedVIP']);
  });
});
