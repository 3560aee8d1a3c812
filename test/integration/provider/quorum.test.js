import { expect } from 'chai';
import { capoTsIn } from '../../support/command.js';
import { machinesIn } from '../../support/inspect.js';
import { machine, named } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

story('the quorum, in ControlPlaneSpread and in capo-ts hosts,', (step) => {
  const setState = async (t, name, state) => t.cloud.setServerState((await t.server(name)).id, state);

  /** Waits for the condition, and gives what the command prints. The two must agree. */
  async function expectSpread(t, status, reason, message) {
    const condition = await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread', status, message);
    const { code, stdout } = await capoTsIn(t, ['hosts', 'demo']);
    expect([condition.reason, code], stdout).to.eql([reason, status === 'False' ? 1 : 0]);
    return stdout;
  }

  step('leaves out a machine that has never run', async (t) => {
    await t.kubelet();
    await t.cluster();
    await t.apply(
      [1, 2, 3].map((number) => machine(`cp-${number}`, {}, { controlPlane: true, zone: `az${number}` })),
      machine('typo', { flavor: named('m1.smal') }, { controlPlane: true }),
    );
    for (const name of ['cp-1', 'cp-2', 'cp-3']) await t.provisioned('OpenStackMachine', name);
    expect(await expectSpread(t, 'True', 'Ready', /^$/)).to.include('1 of 3 control plane machines; the quorum holds');
    await t.delete('Machine', 'typo');
    await machinesIn(t, 'Running', 3);
  });

  step('counts a shelved, stopped or failed machine as a member that is down', async (t) => {
    for (const state of ['SHELVED_OFFLOADED', 'SHUTOFF', 'ERROR']) {
      await setState(t, 'cp-3', state);
      const stdout = await expectSpread(t, 'False', 'QuorumAtRisk', `cp-3 is ${state}`);
      expect(stdout.match(/loses the quorum: 1 of 3 control plane machines, and 2 must run/g)).to.have.length(2);
      expect(stdout).to.include(`cp-3 is ${state}`).and.not.include('the quorum holds');
    }
    await t.condition('OpenStackCluster', 'demo', 'Ready');
  });

  step('is lost with two down, and is back when they run', async (t) => {
    await setState(t, 'cp-2', 'SHUTOFF');
    expect(await expectSpread(t, 'False', 'QuorumLost', 'cp-2 is SHUTOFF')).to.include('demo has lost its quorum');
    for (const name of ['cp-2', 'cp-3']) await setState(t, name, 'ACTIVE');
    await expectSpread(t, 'True', 'Ready', /^$/);
  });

  step('is not called lost or safe while Nova cannot tell', async (t) => {
    await setState(t, 'cp-3', 'UNKNOWN');
    expect(await expectSpread(t, 'Unknown', 'QuorumUnknown', 'cp-3')).to.include('the quorum holds only if cp-3');
    await setState(t, 'cp-3', 'ACTIVE');
    await expectSpread(t, 'True', 'Ready', /^$/);
  });

  step('counts a Machine whose server or OpenStackMachine is gone, until it is deleted itself', async (t) => {
    await t.api.remove('compute', `/servers/${(await t.server('cp-3')).id}`);
    await expectSpread(t, 'False', 'QuorumAtRisk', 'cp-3 is DELETED');
    await t.delete('OpenStackMachine', 'cp-3');
    expect(await expectSpread(t, 'False', 'QuorumAtRisk', 'cp-3 is DELETED')).to.match(/cp-3 +control plane +DELETED/);
    await t.delete('Machine', 'cp-3');
    await expectSpread(t, 'True', 'TooFewMachines', 'fewer than three');
  });
});
