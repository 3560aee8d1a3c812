import { expect } from 'chai';
import { conditionOf } from '../support/guests/kubectl.js';
import { inLab, lab, MANAGER, soon } from '../support/guests/lab.js';
import { CONTROL_PLANE, WORKER, workload } from '../support/guests/workload.js';

/** One MachineDeployment each. The cloud's services fail for the first two, and the others harm themselves. */
const FAULTS = {
  dhcp: { reason: 'NoDHCPLease' },
  metadata: { reason: 'NoMetadata' },
  preflight: { reason: 'PreflightFailed', command: 'echo 0 >/proc/sys/net/ipv4/ip_forward' },
  api: { reason: 'APIServerUnreachable', command: 'iptables -A OUTPUT -p tcp --dport 6443 -j DROP' },
};

function withFault(workers, name) {
  const objects = JSON.parse(JSON.stringify(workers).replaceAll('broken-md-0', `broken-${name}`));
  const { spec } = objects.find(({ kind }) => kind === 'KubeadmConfigTemplate').spec.template;
  // Printing the configuration, as `set -x` or a debug flag might, puts the join token on the console.
  spec.preKubeadmCommands = ['cat /run/kubeadm/kubeadm-join-config.yaml', FAULTS[name].command ?? 'true'];
  return objects;
}

inLab('a Node that does not join', () => {
  const broken = workload('broken');
  const machineWith = async (fault) => (await broken.machines(`${WORKER}=broken-${fault}`))[0];

  const diagnosed = (selector, reason) =>
    soon(async () => {
      const labels = `cluster.x-k8s.io/cluster-name=broken,${selector}`;
      const [machine] = await lab.management.list('openstackmachines', '-l', labels);
      expect(conditionOf(machine, 'NodeJoined'), 'NodeJoined').to.include({ status: 'False', reason });
      expect(conditionOf(machine, 'Ready')).to.include({ status: 'True' });
    });

  before('apply the default template, with broken workers', async () => {
    const hurry = { op: 'add', path: '/spec/template/spec/containers/0/args/-', value: '--node-diagnosis-delay=20s' };
    await lab.management.patch('deployment', MANAGER.name, [hurry], ...MANAGER.namespace);
    await lab.management.run(['rollout', 'status', 'deployment', MANAGER.name, ...MANAGER.namespace]);

    lab.guests.outage = ({ name }) => ['dhcp', 'metadata'].find((service) => name.startsWith(`broken-${service}-`));
    const objects = await broken.generate(undefined, 1);
    const workers = objects.filter(({ metadata }) => metadata.name === 'broken-md-0');
    const others = objects.filter((each) => !workers.includes(each));
    await lab.management.apply(...others, ...Object.keys(FAULTS).flatMap((name) => withFault(workers, name)));
    await broken.connect();
  });

  it('is CloudControllerMissing without a cloud controller', () => diagnosed(CONTROL_PLANE, 'CloudControllerMissing'));

  for (const [fault, { reason }] of Object.entries(FAULTS)) {
    it(`is ${reason} when that is its fault`, () => diagnosed(`${WORKER}=broken-${fault}`, reason));
  }

  it('has its console printed by `capo-ts console`, whose join token is in no status, event or log', async () => {
    const { metadata } = await machineWith('preflight');
    const printed = await lab.shell(`capo-ts console ${metadata.name}`);
    expect(printed).to.include('ip_forward');
    const [, token] = /token: (\w+\.\w+)/.exec(printed);

    const objects = await lab.management.run(['get', 'openstackmachines,machines,events', '-o', 'json']);
    const log = await lab.management.run(['logs', `deployment/${MANAGER.name}`, ...MANAGER.namespace]);
    expect(objects).to.include('PreflightFailed');
    expect(objects + log).not.to.include(token);
  });

  it('leaves nothing when its cluster is deleted', async () => {
    await lab.management.run(['delete', 'cluster', 'broken', '--wait=false']);
    await broken.gone();
  });
});
