import { expect } from 'chai';
import { accountIn } from '#hack/lab/openstack-api.js';
import { refuse } from '#hack/proxy/faults.js';
import { cluster, credentials, machine, secret } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import { BALANCED, CLUSTER, CONTROL_PLANE, FROM_VOLUME, heldUp, MACHINE, nudge, warned } from './steps.js';

const JOIN_TOKEN = 'q7zk2x.MARKERvw93hd81pq';
const BOOTSTRAP = `#cloud-config\nruncmd:\n  - kubeadm join --token "${JOIN_TOKEN}"\n`;
const ECHOED = 'The request was';

/** Refuses a request with the whole of it in the message, as the validators of real clouds do. */
const echo = (status) => (request, context) => {
  const userData = Buffer.from(request.body?.server?.user_data ?? '', 'base64');
  const message = `${ECHOED} ${request.headers['x-auth-token']} ${JSON.stringify(String(userData))} ${request.raw}`;
  return refuse(status, { message })(request, context);
};

async function expectNothingShown(t) {
  const { user, credential } = t.cloud.project(t.namespace);
  const markers = [user.password, credential.secret, ...t.cloud.identity.tokens.keys(), JOIN_TOKEN, btoa(BOOTSTRAP)];
  const places = { 'the log': t.manager.log(), 'the metrics': await t.manager.metrics() };
  for (const kind of ['Event', CLUSTER, MACHINE, 'Cluster', 'Machine'])
    places[kind] = JSON.stringify(await t.list(kind));
  const pieces = markers.flatMap((marker) => marker.match(/.{16}/g));
  for (const [place, text] of Object.entries(places)) {
    expect(
      pieces.filter((piece) => text.includes(piece)),
      `secrets in ${place}`,
    ).to.eql([]);
  }
}

story(
  'no password, token or bootstrap data reaches a log, event, condition or metric',
  { cloud: {}, manager: { args: ['-v=4'] } },
  (step) => {
    const echoedAt = (t, kind, name) => t.condition(kind, name, 'Ready', 'False', ECHOED);

    step('from a clouds.yaml that cannot be read', async (t) => {
      const { password } = t.api.account.entry.auth;
      const broken = `clouds:\n  openstack:\n    auth:\n      password: "${password}\n`;
      await t.apply(secret('credentials', { 'clouds.yaml': broken }), secret('bootstrap', { value: BOOTSTRAP }));
      await t.apply(cluster({ ...BALANCED, managedServerGroups: { controlPlane: { policy: 'anti-affinity' } } }));
      await heldUp(t, CLUSTER, 'demo', 'CredentialsInvalid');
      await expectNothingShown(t);
    });

    step('when Keystone echoes a login', async (t) => {
      t.cloud.traffic.intercept({ service: 'identity' }, echo(401));
      await t.apply(credentials(accountIn(t.cloud.cloudsYaml(), `${t.namespace}-appcred`)));
      await echoedAt(t, CLUSTER, 'demo');
      await t.apply(credentials(t.api.account));
      await t.condition(CLUSTER, 'demo', 'Ready', 'False', '"user":');
      await expectNothingShown(t);
    });

    step('when Octavia, Cinder, Neutron or Nova echo a create', async (t) => {
      const { traffic } = t.cloud;
      traffic.heal();
      traffic.intercept({ method: 'POST', service: 'load-balancer' }, echo(400));
      await t.condition(CLUSTER, 'demo', 'Ready', 'False', `Octavia answered 400: ${ECHOED}`);
      traffic.heal();
      await nudge(t, CLUSTER, 'demo');

      traffic.intercept({ method: 'POST', path: /^\/(volumes|trunks|servers)$/ }, echo(400));
      const specs = { cinder: FROM_VOLUME, neutron: { trunk: true }, nova: {} };
      await t.apply(Object.entries(specs).map(([name, spec]) => machine(name, spec)));
      for (const name of Object.keys(specs)) await echoedAt(t, MACHINE, name);
      await warned(t, `Nova answered 400: ${ECHOED}`);
      await expectNothingShown(t);
      await Promise.all(Object.keys(specs).map((name) => t.delete('Machine', name)));
      traffic.heal();
    });

    step("when a server's fault quotes them", async (t) => {
      t.cloud.settings.failBuild = ({ user_data }) => {
        const token = t.requests({ method: 'POST', path: '/servers' }).at(-1).headers['x-auth-token'];
        return `No valid host. ${ECHOED} ${token} ${t.api.account.entry.auth.password} ${user_data} ${atob(user_data)}`;
      };
      await t.apply(machine('worker'), machine('in-group', {}, CONTROL_PLANE));
      await heldUp(t, MACHINE, 'worker', 'InstanceStateError', [ECHOED]);
      await heldUp(t, MACHINE, 'in-group', 'NoHostInServerGroup', [ECHOED]);
      await warned(t, 'NoHostInServerGroup');
      await expectNothingShown(t);
    });
  },
);
