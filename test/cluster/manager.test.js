import { expect } from 'chai';
import { conditionOf } from '../support/guests/kubectl.js';
import { inLab, lab, MANAGER, soon } from '../support/guests/lab.js';

const OURS = MANAGER.namespace;
const DEPLOYMENT = `deployment/${MANAGER.name}`;
const ROLLOUTS = 3;

inLab('the manager, as `clusterctl init` installs it', () => {
  it('runs from its image without root, privileges or a writable disk, with a certificate from cert-manager', async () => {
    const script = 'id -u; grep -E "^(CapEff|Seccomp):" /proc/1/status; grep " / " /proc/mounts | cut -d" " -f4';
    const seen = await lab.management.run(['exec', ...OURS, DEPLOYMENT, '--', 'sh', '-c', script]);
    expect(seen).to.match(/^65532\nCapEff:\t0+\nSeccomp:\t2\nro,/);
    const [certificate] = await lab.management.list('certificates', ...OURS);
    expect(conditionOf(certificate, 'Ready')).to.include({ status: 'True' });
  });

  it('refuses no write while its Deployment rolls', async () => {
    const { management } = lab;
    // In the older version, so that each write needs the conversion webhook as well as admission.
    const template = {
      apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
      kind: 'OpenStackMachineTemplate',
      metadata: { name: 'probe' },
      spec: { template: { spec: { flavor: 'm1.small', image: { filter: { name: 'ubuntu-24.04' } } } } },
    };
    const path = `/apis/${template.apiVersion}/namespaces/default/openstackmachinetemplates?dryRun=All`;
    const write = () => management.run(['create', '--raw', path, '-f', '-'], JSON.stringify(template));
    await soon(write);

    let rolling = true;
    const outcomes = [];
    async function keepWriting() {
      while (rolling) outcomes.push(await write().then(() => 'accepted', String));
    }
    const writers = [keepWriting(), keepWriting()];
    const pods = async () => (await management.list('pods', ...OURS)).map(({ metadata }) => metadata.name);
    try {
      for (let rollout = 0; rollout < ROLLOUTS; rollout++) {
        const [old] = await pods();
        await management.run(['rollout', 'restart', ...OURS, DEPLOYMENT]);
        await soon(async () =>
          expect(await pods())
            .to.have.length(1)
            .and.not.include(old),
        );
      }
    } finally {
      rolling = false;
      await Promise.all(writers);
    }
    console.log(`      ${outcomes.length} writes during ${ROLLOUTS} rollouts`);
    expect([...new Set(outcomes)]).to.deep.equal(['accepted']);
  });
});
