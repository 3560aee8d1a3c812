import { expect } from 'chai';
import { delay } from '#hack/proxy/faults.js';
import { managedGroup } from '../../support/inspect.js';
import { machine } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { CLUSTER, heldUp, MACHINE } from '../scenarios/steps.js';

scenario('a machine waits for managed security groups that were added with it, and then has its own', async (t) => {
  await t.cluster({ managedSecurityGroups: undefined });
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  t.defer(answer);
  const creates = { project: t.namespace, method: 'POST', path: '/security-groups' };
  const { caught } = t.cloud.traffic.intercept(creates, delay(answered));
  await t.patch(CLUSTER, 'demo', { spec: { managedSecurityGroups: {} } });
  await t.eventually(() => expect(caught).to.have.length(1));

  await t.apply(machine('m'));
  await t.machine('unsecured', { ports: [{ enablePortSecurity: false }] });
  await heldUp(t, MACHINE, 'm', 'WaitingForClusterInfrastructure', ['managed security groups']);
  answer();
  await t.provisioned(MACHINE, 'm');
  expect((await t.one('ports', { name: 'm-0' })).security_groups).to.eql([(await managedGroup(t, 'worker')).id]);
});
