import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { connect, createServer } from 'node:net';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'yaml';
import { API_ADDRESS } from '#hack/guests/router.js';
import { documented } from '../support/docs.js';
import { conditionOf } from '../support/guests/kubectl.js';
import { inLab, lab, soon } from '../support/guests/lab.js';
import { CONTROL_PLANE, WORKER, workload } from '../support/guests/workload.js';

/** The lab's own namespace has every address of the external network, so the test can connect from either. */
const [OFFICE, STRANGER] = ['172.24.4.250', '172.24.4.251'];
const OUTSIDE_PORT = 8443;

/** Sends a GET over a new HTTP/1.1 connection, and gives the status once the whole answer has come. */
async function getWhole(kubeconfig, path, timeoutMs) {
  const { clusters, users } = parse(readFileSync(kubeconfig, 'utf8'));
  const [{ cluster }, { user }] = [clusters[0], users[0]];
  const request = get(cluster.server + path, {
    ca: atob(cluster['certificate-authority-data']),
    cert: atob(user['client-certificate-data']),
    key: atob(user['client-key-data']),
    agent: false,
    signal: AbortSignal.timeout(timeoutMs),
  });
  const [response] = await once(request, 'response');
  await finished(response.resume());
  return response.statusCode;
}

/** Lists namespaces, which takes etcd. The result ends that and gives the answers. */
function pollApi(kubeconfig) {
  const ask = () => getWhole(kubeconfig, '/api/v1/namespaces?limit=1', 30_000);
  const answers = [];
  let isOver = false;
  const polling = (async () => {
    for (; !isOver; await delay(250))
      answers.push(await ask().catch((error) => `${new Date().toISOString()} ${error.message}`));
  })();
  return async () => {
    isOver = true;
    await polling;
    return answers;
  };
}

inLab('a cluster whose traffic is limited', () => {
  const tight = workload('tight');
  const edit = (spec) => lab.management.patch('openstackcluster', 'tight', { spec });
  const editControlPlane = (spec) => lab.management.patch('kubeadmcontrolplane', 'tight-control-plane', { spec });
  const hosts = async () => new Set((await tight.machines(CONTROL_PLANE)).map((each) => tight.serverOf(each).hostId));

  async function expectNoError(action) {
    const stop = pollApi(tight.access.kubeconfig);
    const answers = await action().then(stop, (error) => stop().then(() => Promise.reject(error)));
    console.log(`      ${answers.length} requests`);
    expect(answers.filter((answer) => answer !== 200)).to.eql([]);
    expect(answers).not.to.be.empty;
  }

  it('gets Ready Nodes, and Pods that reach each other and a Service', async () => {
    const objects = await tight.generate('flannel', 1);
    const { allowAllOutboundTraffic, outboundCIDRs } =
      documented('security-groups').OpenStackCluster.spec.managedSecurityGroups;
    Object.assign(objects.find(({ kind }) => kind === 'OpenStackCluster').spec.managedSecurityGroups, {
      allowAllOutboundTraffic,
      outboundCIDRs,
      apiServerAllowedCIDRs: [`${OFFICE}/32`],
    });
    await lab.management.apply(...objects);
    await tight.connect();
    await tight.ready(2);
    await tight.serveWeb();
    await tight.podsConnected(2);
  });

  it('reaches nothing else outside until a rule allows it', async () => {
    const outside = createServer((socket) => socket.end('hello\n'));
    await once(outside.listen(OUTSIDE_PORT, API_ADDRESS), 'listening');
    const guest = tight.guestOf((await tight.machines(WORKER))[0]);
    const answer = () => guest.shell(`busybox nc -w 3 ${API_ADDRESS} ${OUTSIDE_PORT} </dev/null || echo dropped`);
    try {
      expect(await answer()).to.equal('dropped\n');
      const ports = { portRangeMin: OUTSIDE_PORT, portRangeMax: OUTSIDE_PORT };
      await edit({
        managedSecurityGroups: {
          workerNodesSecurityGroupRules: [{ name: 'out', direction: 'egress', protocol: 'tcp', ...ports }],
        },
      });
      await soon(async () => expect(await answer()).to.equal('hello\n'));
    } finally {
      outside.close();
    }
  });

  it("admits only the given addresses to a control plane machine's API port", async () => {
    const [{ status }] = await tight.machines(CONTROL_PLANE);
    const host = status.addresses.find(({ type }) => type === 'InternalIP').address;
    const from = async (localAddress) => {
      const socket = connect({ host, port: 6443, localAddress });
      const connected = once(socket, 'connect', { signal: AbortSignal.timeout(3000) });
      return connected
        .then(
          () => 'connected',
          () => 'dropped',
        )
        .finally(() => socket.destroy());
    };
    expect([await from(OFFICE), await from(STRANGER)]).to.eql(['connected', 'dropped']);
    await edit({ managedSecurityGroups: { apiServerAllowedCIDRs: null } });
    await soon(async () => expect(await from(STRANGER)).to.equal('connected'));
  });

  it("keeps a silent exec and a silent watch for longer than Octavia's 50 seconds", async () => {
    const [pod] = await tight.podsConnected(2);
    const answers = await Promise.all([
      tight.run(['exec', pod.metadata.name, '--', 'sh', '-c', 'busybox sleep 55; echo awake']),
      // This kubectl sends pings, so only the watch depends on the listener's timeouts.
      getWhole(tight.access.kubeconfig, '/api/v1/podtemplates?watch=true&timeoutSeconds=55', 120_000),
    ]);
    expect(answers).to.eql(['awake\n', 200]);
  });

  it('answers every request through a rollout of its control plane', async () => {
    await lab.management.run(['scale', 'machinedeployment', 'tight-md-0', '--replicas=0']);
    await tight.ready(1);
    const [old] = await tight.machines(CONTROL_PLANE);
    await expectNoError(async () => {
      await editControlPlane({ rollout: { after: new Date().toISOString().replace(/\.\d+/, '') } });
      await soon(() => expect(tight.serverOf(old), 'the old server').to.equal(undefined));
      await tight.ready(1);
    });
  });

  it('has a MachineHealthCheck bring three control plane machines from two hosts to three, with no error', async () => {
    await editControlPlane({ replicas: 3 });
    await tight.ready(3);
    // The newer of two is replaced. It must be the one that moves, since a Node keeps the zone in which it began.
    const [oldest, , newest] = (await tight.machines(CONTROL_PLANE))
      .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp))
      .map((each) => tight.serverOf(each));
    lab.cloud.migrate(newest.id, oldest.host);
    const chosen = await soon(async () => {
      const marked = (await tight.machines()).filter((each) => conditionOf(each, 'HostShared')?.status === 'True');
      expect(marked).to.have.length(1);
      return marked[0];
    });
    expect((await hosts()).size).to.equal(2);

    const {
      unhealthyMachineConditions: [condition],
    } = documented('shared-hosts').MachineHealthCheck.spec.checks;
    await expectNoError(async () => {
      const checks = { unhealthyMachineConditions: [{ ...condition, timeoutSeconds: 0 }] };
      await lab.management.patch('machinehealthcheck', 'tight-control-plane', { spec: { checks } });
      await soon(() => expect(tight.serverOf(chosen), 'the chosen server').to.equal(undefined));
      await tight.ready(3);
    });
    expect((await hosts()).size).to.equal(3);
  });

  it('leaves nothing when it is deleted', async () => {
    await lab.management.run(['delete', 'cluster', 'tight', '--wait=false']);
    await tight.gone();
  });
});
