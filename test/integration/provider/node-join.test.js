import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { hang, refuse } from '#hack/proxy/faults.js';
import { capoTsIn } from '../../support/command.js';
import { secret } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';

const MACHINE = 'OpenStackMachine';
const TOKEN = 'k3x9qa.0123456789abcdef';
const TAINT = { key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' };
const FAILED_CHECK = `[preflight] Running pre-flight checks\n\t[ERROR NumCPU]: too few for ${TOKEN}\n`;
const JOINED = 'This node has joined the cluster:\n';
const ACTION = { method: 'POST', route: '/servers/{id}/action' };

const after = (delay) => ({ cloud: {}, manager: { args: [`--node-diagnosis-delay=${delay}`] } });
const show = (t, text) => (t.cloud.settings.consoleOf = () => text);
const conditionsOf = async (t, name) => (await t.get(MACHINE, name)).status.conditions;
const warningsOf = async (t, name) =>
  (await t.events(name)).filter(({ type }) => type === 'Warning').map(({ reason, message }) => `${reason}: ${message}`);

async function diagnosed(t, name, reason, message) {
  expect((await t.condition(MACHINE, name, 'NodeJoined', 'False', message)).reason).to.equal(reason);
}

const cleared = (t, name) =>
  t.eventually(async () => expect((await conditionsOf(t, name)).map(({ type }) => type)).not.to.include('NodeJoined'));

/** The workload cluster is the test's own control plane, unless `edit` changes the kubeconfig. */
function giveKubeconfig(t, edit = (text) => text) {
  const { metadata, ...rest } = secret('demo-kubeconfig', { value: edit(readFileSync(t.plane.kubeconfig, 'utf8')) });
  const labels = { 'cluster.x-k8s.io/cluster-name': 'demo' };
  return t.apply({ ...rest, type: 'cluster.x-k8s.io/secret', metadata: { ...metadata, labels } });
}

async function register(t, name, spec) {
  await t.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name }, spec });
  t.defer(() => t.remove('Node', name));
}

/** Cluster API does not watch the Nodes of a cluster that has no control plane, so it needs telling. */
const untilMatched = (t, name) =>
  t.eventually(async () => {
    const { status } = await t.patch('Machine', name, { metadata: { annotations: { look: `${Date.now()}` } } });
    expect(status.nodeRef).to.eql({ name });
  });

story('a machine without a Node', after('1s'), (step) => {
  // Nodes have no namespace.
  const nameIn = (t) => `${t.namespace}-m`;

  step('says what its console shows, stays Ready, and quotes nothing', async (t) => {
    const name = nameIn(t);
    show(t, FAILED_CHECK);
    await t.cluster();
    await t.machine(name);
    await diagnosed(t, name, 'PreflightFailed', '(NumCPU); use a larger flavor');
    const others = (await conditionsOf(t, name)).filter(({ type }) => type !== 'NodeJoined' && type !== 'Paused');
    expect(others.filter(({ type, status }) => status !== 'True' || type === 'Stalled')).to.eql([]);
    await t.eventually(async () => expect((await warningsOf(t, name)).join()).to.include('PreflightFailed'));
    expect(JSON.stringify([await t.get(MACHINE, name), await t.list('Event'), t.manager.log()])).not.to.include(TOKEN);
  });

  step('is what describe shows as blocking', async (t) => {
    const { code, stdout } = await capoTsIn(t, ['describe', 'demo', '-o', 'json']);
    const blocking = JSON.parse(stdout).blocking.map(({ objects, reason }) => `${objects} ${reason}`);
    expect([code, blocking]).to.eql([1, [`${MACHINE}/${nameIn(t)} PreflightFailed`]]);
  });

  step('has its console printed, in a way that cannot steer the terminal', async (t) => {
    const reply = { status: 200, body: { output: 'one\r\n\x1b[2Jtwo\u202e\n' } };
    t.cloud.traffic.intercept({ ...ACTION, project: t.namespace }, (request, { forward }) =>
      request.body['os-getConsoleOutput'].length === 2 ? reply : forward(),
    );
    const print = (...args) => capoTsIn(t, ['console', ...args]);
    expect(await print(nameIn(t), '--lines=2')).to.include({ code: 0, stdout: 'one\n\uFFFD[2Jtwo\uFFFD\n' });
    expect((await print(nameIn(t), '--os-cloud=openstack')).stdout).to.include(TOKEN);
    const { code, stderr } = await print(`${nameIn(t)}x`);
    expect([code, stderr.includes(`"${nameIn(t)}"`)], stderr).to.eql([2, true]);
    t.cloud.traffic.heal();
  });

  step('keeps its diagnosis through a restart, while Nova says that the server is not ready', async (t) => {
    await t.manager.stop();
    const { caught } = t.cloud.traffic.intercept(ACTION, refuse(409));
    await t.manager.start();
    await t.eventually(() => expect(caught).to.have.length.above(1));
    const { reason, message } = (await conditionsOf(t, nameIn(t))).find(({ type }) => type === 'NodeJoined');
    expect([reason, message.match(/capo-ts console/g).length]).to.eql(['PreflightFailed', 1]);
    t.cloud.traffic.heal();
  });

  step('tells an API that the manager cannot reach from a missing cloud controller', async (t) => {
    show(t, JOINED);
    await diagnosed(t, nameIn(t), 'CloudControllerMissing', 'kubeadm has finished');
    await giveKubeconfig(t, (text) => text.replace(/https:\/\/[^\s"]+/, 'https://127.0.0.1:1'));
    await diagnosed(t, nameIn(t), 'APIServerUnreachable', 'management cluster');
  });
});

story('a Node that has registered', after('1s'), (step) => {
  step('without a providerID, or with another, is reported', async (t) => {
    const name = `${t.namespace}-bare`;
    await giveKubeconfig(t);
    await register(t, name, { taints: [TAINT] });
    await register(t, `${name}2`, { providerID: 'openstack://elsewhere/1' });
    await t.cluster();
    await Promise.all([t.machine(name), t.machine(`${name}2`)]);
    await diagnosed(t, name, 'CloudControllerMissing', 'has no providerID');
    await diagnosed(t, `${name}2`, 'ProviderIDMismatch', 'another providerID');
  });

  step('clears the diagnosis once the cloud controller has initialised it', async (t) => {
    const name = `${t.namespace}-bare`;
    const { providerID } = (await t.get(MACHINE, name)).spec;
    await t.patch('Node', name, { spec: { providerID, taints: null } });
    await untilMatched(t, name);
    await cleared(t, name);
  });

  step('with its own providerID is reported for as long as it has the taint', async (t) => {
    const name = `${t.namespace}-tainted`;
    t.cloud.settings.consoleOf = (server) => (server.name === name ? FAILED_CHECK : '');
    const { providerID } = (await t.machine(name)).spec;
    await diagnosed(t, name, 'PreflightFailed');
    await register(t, name, { providerID, taints: [TAINT] });
    await untilMatched(t, name);
    await diagnosed(t, name, 'CloudControllerMissing', TAINT.key);
    await t.patch('Node', name, { spec: { taints: null } });
    await cleared(t, name);
  });
});

describe('the console', () => {
  for (const [status, message] of [
    [403, 'policy'],
    [404, 'no console for'],
    [409, 'this time'],
    [501, 'hypervisor'],
  ]) {
    scenario(
      `that Nova refuses with ${status} changes no other condition, and delays no deletion`,
      after('1s'),
      async (t) => {
        t.cloud.traffic.intercept(ACTION, refuse(status));
        await t.cluster();
        await t.machine('m');
        await diagnosed(t, 'm', 'CauseUnknown', message);
        const faults = (await conditionsOf(t, 'm')).filter(({ status }) => status !== 'True').map(({ type }) => type);
        expect(faults).to.have.members(['NodeJoined', 'Paused']);
        await t.delete('Machine', 'm');
      },
    );
  }

  scenario('is read once more before the server is deleted, and the event stays', after('1s'), async (t) => {
    await t.cluster();
    await t.machine('m');
    await diagnosed(t, 'm', 'CauseUnknown', 'no known fault');
    await t.manager.stop();
    show(t, FAILED_CHECK);
    await t.remove('Machine', 'm');
    await t.eventually(async () => expect((await t.get(MACHINE, 'm')).metadata).to.have.property('deletionTimestamp'));
    t.cloud.traffic.reset();
    await t.manager.start();
    await t.gone('Machine', 'm');
    await t.eventually(async () =>
      expect((await warningsOf(t, 'm')).join('\n')).to.match(/^PreflightFailed: .*never got a Node.*NumCPU/m),
    );
    expect(t.requests(ACTION)).to.have.length(1);
  });

  const patient = { cloud: {}, manager: { args: ['--node-diagnosis-delay=1s', '--cloud-timeout=1h'] } };
  scenario('of a hypervisor that never answers does not hold up a deletion', patient, async (t) => {
    await t.cluster();
    await t.machine('m');
    await diagnosed(t, 'm', 'CauseUnknown');
    const { caught } = t.cloud.traffic.intercept(ACTION, hang());
    await t.delete('Machine', 'm');
    expect(caught).not.to.eql([]);
  });

  scenario('is not read before the delay has passed', after('1h'), async (t) => {
    await t.cluster();
    await t.machine('m');
    await t.delete('Machine', 'm');
    expect(t.requests(ACTION)).to.eql([]);
  });

  scenario('is not read for a machine that has a Node', after('0'), async (t) => {
    await t.kubelet();
    await t.cluster();
    await t.machine('joined');
    await t.eventually(async () => expect((await t.get('Machine', 'joined')).status).to.have.property('nodeRef'));
    await t.manager.stop();

    await t.startManager({ args: ['--node-diagnosis-delay=1ms'] });
    await t.patch(MACHINE, 'joined', { spec: { tags: ['seen'] } });
    await t.eventually(async () => expect((await t.server('joined')).tags).to.include('seen'));
    await t.delete('Machine', 'joined');
    expect(t.requests(ACTION)).to.eql([]);
  });
});
