import { expect } from 'chai';
import { documented } from '../docs.js';
import { listenersOf } from '../inspect.js';

export const HOOK = 'pre-terminate.delete.hook.machine.cluster.x-k8s.io/capo-ts-load-balancer';
const OUR_HOLD = 'pre-terminate.delete.hook.machine.cluster.x-k8s.io/test';

export const editBalancer = (t, managedLoadBalancer) =>
  t.patch('OpenStackCluster', 'demo', { spec: { apiServer: { managedLoadBalancer } } });

export const expectHook = (t, name, isThere) =>
  t.eventually(async () =>
    expect(HOOK in ((await t.get('Machine', name)).metadata.annotations ?? {})).to.equal(isThere),
  );

/** Deletes a Machine, and keeps Cluster API from going on to its OpenStackMachine, as a long drain would. */
export async function beginDeletion(t, name) {
  await t.patch('Machine', name, { metadata: { annotations: { [OUR_HOLD]: '' } } });
  await t.remove('Machine', name);
}

export const membersOf = async (t) =>
  (await listenersOf(t))[6443].members.map(({ name }) => name.replace(/.*-6443-/, ''));

const expectListener = (t, { type, timeout }) =>
  t.eventually(async () => {
    const listener = (await listenersOf(t))[6443];
    expect(listener).to.include({ timeout_client_data: timeout, timeout_member_data: timeout });
    expect(listener.monitor).to.include({ type, provisioning_status: 'ACTIVE' });
    return listener;
  });

export function apiRollouts(provider) {
  const isOvn = provider === 'ovn';
  return (step) => {
    step('has no hook, and the defaults, until it is asked', async (t) => {
      await t.cluster({ managedSecurityGroups: undefined, apiServer: { managedLoadBalancer: { provider } } });
      for (const name of ['old', 'new']) await t.machine(name, {}, { controlPlane: true });
      await expectListener(t, { type: 'TCP', timeout: 50_000 });
      await expectHook(t, 'old', false);
    });

    step(`gets its timeouts, and ${isOvn ? 'keeps its TCP monitor' : 'a monitor of /readyz'}`, async (t) => {
      await editBalancer(t, documented('api-rollouts').OpenStackCluster.spec.apiServer.managedLoadBalancer);
      const { monitor } = await expectListener(t, { type: isOvn ? 'TCP' : 'HTTPS', timeout: 3_600_000 });
      if (!isOvn) expect(monitor).to.include({ url_path: '/readyz', delay: 5 });
      await t.condition('OpenStackCluster', 'demo', 'LoadBalancerSynced', 'True', isOvn ? 'no HTTPS monitor' : /^$/);
    });

    step('loses a member when its Machine starts deleting, while its server runs', async (t) => {
      await expectHook(t, 'old', true);
      await beginDeletion(t, 'old');
      await expectHook(t, 'old', false);
      expect(await membersOf(t)).to.eql(['new']);
      expect((await t.server('old')).status).to.equal('ACTIVE');
    });

    step('keeps the last member', async (t) => {
      await beginDeletion(t, 'new');
      await expectHook(t, 'new', false);
      await t.condition('OpenStackMachine', 'new', 'APIServerIngressReady', 'True', 'last member');
      expect(await membersOf(t)).to.eql(['new']);
    });

    step('returns to the defaults when the fields are removed', async (t) => {
      await editBalancer(t, { monitor: null, idleTimeoutSeconds: null });
      await expectListener(t, { type: 'TCP', timeout: 50_000 });
      await t.condition('OpenStackCluster', 'demo', 'LoadBalancerSynced', 'True', /^$/);
    });
  };
}
