// Cluster API's own MachineHealthCheck, on the condition that mirrors an OpenStackMachine's Ready.
import { expect } from 'chai';
import { hang, refuse } from '#hack/proxy/faults.js';
import { machinesIn } from '../../support/inspect.js';
import { credentials, deployment, identityRef, machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import { CLUSTER, MACHINE } from './steps.js';

const TIMEOUT_SECONDS = 3;
const OWN_CREDENTIALS = { ...identityRef, name: 'workers' };

const healthCheck = {
  apiVersion: 'cluster.x-k8s.io/v1beta2',
  kind: 'MachineHealthCheck',
  metadata: { name: 'workers' },
  spec: {
    clusterName: 'demo',
    selector: { matchLabels: { 'cluster.x-k8s.io/deployment-name': 'workers' } },
    checks: {
      unhealthyMachineConditions: [{ type: 'InfrastructureReady', status: 'False', timeoutSeconds: TIMEOUT_SECONDS }],
    },
  },
};

const options = { long: true, cloud: {}, manager: { args: ['--poll-interval=500ms', '--sync-period=3s'] } };

story('a MachineHealthCheck on InfrastructureReady', options, (step) => {
  let worker;
  let looks = 0;

  /** Waits until the condition has stood for twice the time-out, and Cluster API has looked at the Machine since. */
  async function expectNoReplacement(t, type, status) {
    const { lastTransitionTime } = await t.condition(MACHINE, worker, type, status);
    await t.eventually(() => expect(Date.now() - Date.parse(lastTransitionTime)).to.be.above(2000 * TIMEOUT_SECONDS));
    const { metadata } = await t.patch('MachineHealthCheck', 'workers', {
      spec: { checks: { nodeStartupTimeoutSeconds: 600 + ++looks } },
    });
    await t.eventually(async () => {
      const { observedGeneration, currentHealthy, expectedMachines } = (await t.get('MachineHealthCheck', 'workers'))
        .status;
      expect({ observedGeneration, expectedMachines }).to.eql({
        observedGeneration: metadata.generation,
        expectedMachines: 1,
      });
      expect(currentHealthy).to.equal(1);
    });
    expect((await t.get('Machine', worker)).metadata).not.to.have.property('deletionTimestamp');
    // A cluster that is not Ready would have turned the check off.
    await t.condition(CLUSTER, 'demo', 'Ready');
  }

  async function expectRecovery(t) {
    for (const type of ['CloudReachable', 'Ready']) await t.condition(MACHINE, worker, type);
  }

  step('finds a new worker healthy', async (t) => {
    await t.kubelet();
    await t.cluster();
    await t.apply(credentials(t.api.account, OWN_CREDENTIALS), machine('cp', {}, { controlPlane: true, zone: 'az2' }));
    await t.apply(deployment('workers', 1, { identityRef: OWN_CREDENTIALS }, { zone: 'az1' }), healthCheck);
    worker = (await machinesIn(t, 'Running', 2)).find((name) => name !== 'cp');
    await t.condition('Machine', worker, 'HealthCheckSucceeded');
  });

  step('deletes no Machine for a wrong password', async (t) => {
    const auth = { password: 'wrong', application_credential_secret: 'wrong' };
    await t.apply(credentials(t.api.account, { ...OWN_CREDENTIALS, auth }));
    await expectNoReplacement(t, 'CloudReachable', 'False');
    await t.apply(credentials(t.api.account, OWN_CREDENTIALS));
    await expectRecovery(t);
  });

  for (const [name, service] of Object.entries({ Keystone: 'identity', Nova: 'compute' })) {
    step(`deletes no Machine for an outage of ${name}`, async (t) => {
      const outage = t.cloud.traffic.intercept({ service }, refuse(503));
      if (service === 'identity') t.cloud.revokeTokens();
      await expectNoReplacement(t, 'CloudReachable', 'False');
      outage.remove();
      await expectRecovery(t);
    });
  }

  step('deletes no Machine for a cell that is down', async (t) => {
    t.cloud.setCellDown('az1');
    await expectNoReplacement(t, 'Ready', 'Unknown');
    t.cloud.setCellDown('az1', false);
    await expectRecovery(t);
  });

  step("replaces a Machine whose server was deleted, and does not wait for Nova's list, which hangs", async (t) => {
    await t.api.remove('compute', `/servers/${(await t.server(worker)).id}`);
    await t.condition(MACHINE, worker, 'Ready', 'False', 'has been deleted');
    const held = t.cloud.traffic.intercept(
      (request) => request.path === '/servers/detail' && request.headers['user-agent'] === 'capo-ts',
      hang(),
    );
    await t.gone('Machine', worker);
    expect(await machinesIn(t, 'Running', 2)).not.to.include(worker);
    expect(held.caught).to.have.length.above(0);
  });
});
