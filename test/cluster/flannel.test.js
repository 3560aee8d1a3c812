import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { ROOT } from '#hack/lab/paths.js';
import { fetchText, scratchDirectory } from '#hack/lab/processes.js';
import { conditionOf } from '../support/guests/kubectl.js';
import { inLab, lab, soon } from '../support/guests/lab.js';
import { CONTROL_PLANE, externalNetworkId, HOST_ID, VERSION, WORKER, workload } from '../support/guests/workload.js';

const [PAIRED, UNPAIRED] = ['10.6.0.200', '10.6.0.201'];

inLab('a cluster from the flannel template', () => {
  const demo = workload('demo');
  const editInfrastructure = (spec) => lab.management.patch('openstackcluster', 'demo', { spec });
  const addressOf = ({ status }) => status.addresses.find(({ type }) => type === 'InternalIP').address;

  it("has Ready Nodes, with their providerID and hostId, after the README's commands", async () => {
    const cwd = scratchDirectory('readme');
    const entry = parse(demo.createProject()).clouds[demo.project];
    writeFileSync(join(cwd, 'ca.pem'), lab.cloud.caCert);
    writeFileSync(
      join(cwd, 'clouds.yaml'),
      stringify({ clouds: { mycloud: { ...entry, cacert: join(cwd, 'ca.pem') } } }),
    );
    lab.cloud.addImage({ name: `ubuntu-24.04-kube-${VERSION}` });
    const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
    const [, commands] = /^## Create a cluster$.*?^```sh\n(.*?)^```/ms.exec(readme);

    const printed = await lab.shell(commands.replace(/(?<=NETWORK_ID=)\S+/, externalNetworkId()), cwd);

    expect(printed.match(/^demo-\S+ +\S+/gm).map((line) => line.split(/ +/)[1])).to.deep.equal(['Ready', 'Ready']);
    await demo.connect();
    await demo.ready(2);
  });

  it('lets Pods on different Nodes reach each other and a Service', async () => {
    await demo.serveWeb();
    await demo.podsConnected(2);
  });

  it('loses that while the rule for VXLAN is out of its security groups', async () => {
    const [from, to] = await demo.podsConnected(2);
    const { managedSecurityGroups } = (await lab.management.get('openstackcluster', 'demo')).spec;
    await editInfrastructure({ managedSecurityGroups: { clusterNodesSecurityGroupRules: null } });
    await soon(async () => expect(await demo.fetchFrom(from, to.status.podIP)).to.include('no answer'));
    await editInfrastructure({ managedSecurityGroups });
    await demo.podsConnected(2);
  });

  it("keeps the manager's password out of the cluster, and every secret out of user data", async () => {
    const { data } = await demo.get('secret', 'cloud-config', '-n', 'kube-system');
    const [{ secret }] = demo.applicationCredentials();
    const { password } = lab.cloud.project(demo.project).user;
    expect(atob(data['cloud.conf'])).to.include(secret).and.not.include(password);
    const userData = demo.inCloud('servers').map((server) => atob(server.user_data));
    expect(userData.join()).to.include('kubeadm').and.not.include(secret).and.not.include(password);
  });

  it('gets a new application credential on request', async () => {
    const [old] = demo.applicationCredentials();
    await editInfrastructure({ workloadCloudConfig: { credentials: { rotation: '1' } } });
    await soon(() => expect(demo.applicationCredentials()).to.have.length(1).and.not.include(old));
  });

  it('serves a Service of type LoadBalancer, which the cloud controller makes with that credential', async () => {
    await demo.patch('service', 'web', { spec: { type: 'LoadBalancer' } });
    await soon(async () => {
      const { ingress } = (await demo.get('service', 'web')).status.loadBalancer;
      expect(ingress, "the Service's addresses").to.have.length(1);
      expect(await fetchText(`http://${ingress[0].ip}/`)).to.match(/^web-/);
    });
    const { workloadClusterName } = (await lab.management.get('openstackcluster', 'demo')).status;
    expect(demo.inCloud('loadBalancers').map(({ name }) => name)).to.include(
      `kube_service_${workloadClusterName}_default_web`,
    );
  });

  it('scales up', async () => {
    await lab.management.run(['scale', 'machinedeployment', 'demo-md-0', '--replicas=2']);
    await demo.ready(3);
    await demo.podsConnected(3);
  });

  it("moves a Node's hostId label when its server migrates", async () => {
    const [machine] = await demo.machines(WORKER);
    const server = demo.serverOf(machine);
    const before = server.hostId;
    lab.cloud.migrate(server.id);
    await soon(async () => {
      const { metadata } = await demo.get('node', machine.status.nodeRef.name);
      expect(metadata.labels[HOST_ID]).to.equal(server.hostId).and.not.equal(before);
    });
  });

  it('scales down', async () => {
    await lab.management.run(['scale', 'machinedeployment', 'demo-md-0', '--replicas=1']);
    await demo.ready(2);
  });

  it('rolls its workers to a new template', async () => {
    const { apiVersion, kind, spec } = await lab.management.get('openstackmachinetemplate', 'demo-md-0');
    spec.template.spec.ports = [{ allowedAddressPairs: [{ ipAddress: PAIRED }] }];
    await lab.management.apply({ apiVersion, kind, metadata: { name: 'paired' }, spec });
    const [old] = await demo.machines(WORKER);
    const path = '/spec/template/spec/infrastructureRef/name';
    await lab.management.patch('machinedeployment', 'demo-md-0', [{ op: 'replace', path, value: 'paired' }]);
    await soon(() => expect(demo.serverOf(old), 'the old server').to.equal(undefined));
    await demo.ready(2);
  });

  it("lets a server send from its port's allowed address pair, and from no other address", async () => {
    const [[worker], [leader]] = [await demo.machines(WORKER), await demo.machines(CONTROL_PLANE)];
    const route = `${addressOf(leader)}/32 dev eth0`;
    const connectFrom = (address) =>
      demo.guestOf(worker).shell(`
        ip address add ${address}/32 dev eth0
        ip route add ${route} src ${address}
        busybox nc -w 3 ${addressOf(leader)} 6443 </dev/null && echo connected || echo dropped
        ip address delete ${address}/32 dev eth0`);
    expect([await connectFrom(PAIRED), await connectFrom(UNPAIRED)]).to.deep.equal(['connected\n', 'dropped\n']);
  });

  it("replaces its control plane machine, and the API follows the load balancer's members", async () => {
    const [old] = await demo.machines(CONTROL_PLANE);
    const after = new Date().toISOString().replace(/\.\d+/, '');
    await lab.management.patch('kubeadmcontrolplane', 'demo-control-plane', { spec: { rollout: { after } } });
    await soon(() => expect(demo.serverOf(old), 'the old server').to.equal(undefined));
    await demo.ready(2);
    await demo.podsConnected(2);
    const [leader] = await demo.machines(CONTROL_PLANE);
    const members = demo.inCloud('members').filter(({ protocol_port }) => protocol_port === 6443);
    expect(members.map(({ address }) => address)).to.deep.equal([addressOf(leader)]);
  });

  it('replaces a worker whose server somebody has deleted', async () => {
    const [lost] = await demo.machines(WORKER);
    lab.cloud.call('compute', 'DELETE', `/servers/${demo.serverOf(lost).id}`, undefined, { project: demo.project });
    await soon(async () => {
      const workers = await demo.machines(WORKER);
      expect(workers.map(({ metadata }) => metadata.name))
        .to.have.length(1)
        .and.not.include(lost.metadata.name);
    });
    await demo.ready(2);
    await soon(async () =>
      expect(conditionOf(await lab.management.get('cluster', 'demo'), 'Available').status).to.equal('True'),
    );
  });

  it("leaves nothing when it is deleted, not even the Service's load balancer", async () => {
    expect(demo.inCloud('loadBalancers')).to.have.length(2);
    await lab.management.run(['delete', 'cluster', 'demo', '--wait=false']);
    await demo.gone();
  });
});
