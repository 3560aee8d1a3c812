import { expect } from 'chai';
import { accountIn } from '#hack/lab/openstack-api.js';
import { hang, loseReply, refuse } from '#hack/proxy/faults.js';
import { cluster, credentials, GROUP, infrastructure, secret } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import {
  CLOUD_CONFIG,
  cloudConfOf,
  credentialsPath,
  DAEMON_SET,
  DEPLOYMENT,
  filesOf,
  isForKubeSystem,
  markedCredentials,
  podOwner,
  signInAsWorkload,
  soleCredential,
  startWorkload,
} from '../../support/workload.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const CHANGED = `${GROUP}/cloud-config-changed`;
const MOUNT = { secret: { secretName: 'cloud-config' } };
const CREATE = { method: 'POST', path: /application_credentials$/ };

const configure = (t, workloadCloudConfig) => t.patch(...CLUSTER, { spec: { workloadCloudConfig } });
const rotate = (t, rotation) => configure(t, { credentials: { rotation } });
const restrictedAccount = (t) => accountIn(t.cloud.cloudsYaml([t.namespace]), `${t.namespace}-appcred`, t.cloud.caCert);

const hasEvent = (t, reason, text) =>
  t.eventually(async () => {
    const messages = (await t.events('demo')).flatMap((event) => (event.reason === reason ? event.message : []));
    expect(messages.join('\n')).to.include(text);
  });

async function check(t, value) {
  await t.patch(...CLUSTER, { metadata: { annotations: { [`${GROUP}/check`]: value } } });
  await hasEvent(t, 'Checked', `=${value} `);
}

async function configured(t, spec = {}) {
  const traffic = await startWorkload(t);
  await t.cluster({ workloadCloudConfig: {}, ...spec });
  await t.condition(...CLOUD_CONFIG);
  return traffic;
}

story(
  "the workload cluster's cloud.conf",
  { cloud: { tls: true }, manager: { args: ['-v=4', '--resource-poll-interval=1s'] } },
  (step) => {
    const secrets = [];
    let workload, credential;
    const replaced = async (t) => secrets.push((credential = await soleCredential(t, credential?.id)).secret);

    step('holds up nothing while the API does not answer', async (t) => {
      await t.cluster({ workloadCloudConfig: {}, managedServerGroups: { controlPlane: { policy: 'anti-affinity' } } });
      await t.condition(...CLOUD_CONFIG, 'False', 'Secret demo-kubeconfig is missing');
      let silence;
      workload = await startWorkload(t, { prepare: (traffic) => (silence = traffic.intercept({}, hang())) });
      await t.eventually(() => expect(silence.caught.filter(isForKubeSystem)).not.to.be.empty);
      await t.machine('cp', {}, { controlPlane: true });
      await t.condition(...CLUSTER, 'Ready');
      expect(await markedCredentials(t.api)).to.eql([]);
      silence.remove();
    });

    step('is written once it does, before there is a Node', async (t) => {
      await replaced(t);
      const { status } = await t.get(...CLUSTER);
      const files = filesOf(await t.get('Secret', 'cloud-config'));
      expect(files).to.have.keys('cloud.conf', 'ca.crt', 'cluster-name');
      expect(files['cluster-name'])
        .to.equal(status.workloadClusterName)
        .and.match(/^demo-[0-9a-f]{24}$/);
      expect(await cloudConfOf(t)).to.eql({
        Global: {
          'auth-url': t.cloud.authUrl,
          'application-credential-id': credential.id,
          'application-credential-secret': credential.secret,
          region: 'RegionOne',
          'ca-file': '/etc/config/ca.crt',
        },
        LoadBalancer: {
          'floating-network-id': status.externalNetwork.id,
          'subnet-id': (await t.one('subnets')).id,
          'lb-provider': 'amphora',
        },
      });
      expect(credential.unrestricted).to.equal(null);
    });

    step('costs the workload cluster no request while nothing changes', async (t) => {
      await check(t, 'first');
      await t.patch('Cluster', 'demo', { metadata: { labels: { round: '1' } } });
      await t.eventually(async () => expect((await t.one('networks')).tags).to.include('round=1'));
      workload.reset();
      for (const round of ['2', '3']) {
        await t.patch('Cluster', 'demo', { metadata: { labels: { round } } });
        await t.eventually(async () => expect((await t.one('networks')).tags).to.include(`round=${round}`));
      }
      expect(workload.find(isForKubeSystem).map(({ path }) => path)).to.eql([]);
    });

    step('is put back after an edit or a deletion, with the same credential', async (t) => {
      const before = filesOf(await t.get('Secret', 'cloud-config'));
      const isRestored = () =>
        t.eventually(async () => expect(filesOf(await t.get('Secret', 'cloud-config'))).to.eql(before));
      await t.patch('Secret', 'cloud-config', { stringData: { 'cloud.conf': '', more: 'x' } });
      await check(t, 'edited');
      await isRestored();
      await t.delete('Secret', 'cloud-config');
      await check(t, 'deleted');
      await isRestored();
    });

    step('gets a new credential, with a new secret, when somebody deletes that', async (t) => {
      const old = credential;
      await t.api.remove('identity', `${credentialsPath(t.api)}/${old.id}`);
      await replaced(t);
      expect(credential.secret).not.to.equal(old.secret);
      await hasEvent(t, 'Repaired', old.id);
    });

    step('keeps its name and its credential when the status is lost', async (t) => {
      const { status } = await t.get(...CLUSTER);
      await t.manager.stop();
      await t.patch(...CLUSTER, { status: null }, { subresource: 'status' });
      workload.reset();
      await t.manager.start();
      expect((await soleCredential(t)).id).to.equal(credential.id);
      expect((await t.get(...CLUSTER)).status.workloadClusterName).to.equal(status.workloadClusterName);
      expect(workload.find(isForKubeSystem).filter(({ method }) => method !== 'GET')).to.have.length(0);
    });

    step('uses the credential whose create got no reply', async (t) => {
      const lost = t.cloud.traffic.intercept(CREATE, loseReply(), { times: 1 });
      await rotate(t, 'lost');
      await replaced(t);
      expect(lost.caught[0].body.application_credential.secret).to.equal(credential.secret);
    });

    step('shows no secret when Keystone or the workload cluster quotes what it refuses', async (t) => {
      const echo = (request, context) => {
        const message = `quoted: ${JSON.stringify(filesOf(request.body)['cloud.conf'] ?? '')} ${request.raw}`;
        return refuse(400, { message })(request, context);
      };
      const refusals = t.cloud.traffic.intercept(CREATE, echo);
      await rotate(t, 'echoed');
      await t.condition(...CLOUD_CONFIG, 'False', /Keystone answered 400: quoted/);
      const denials = workload.intercept({ method: 'PATCH', path: /cloud-config$/ }, echo);
      refusals.remove();
      await t.condition(...CLOUD_CONFIG, 'False', /in the workload cluster, .*quoted/);
      const { message } = await t.condition(...CLOUD_CONFIG, 'False');
      denials.remove();
      await replaced(t);

      const shown = [
        message,
        t.manager.log(),
        JSON.stringify([await t.list('Event'), await t.get(...CLUSTER), t.serverCreates()]),
      ].join();
      const encoded = denials.caught[0].body.data['cloud.conf'];
      expect(
        [...secrets, encoded].flatMap((each) => each.match(/.{20}/g)).filter((piece) => shown.includes(piece)),
      ).to.eql([]);
    });

    step('restarts what mounts it, and deletes the old credential only then', async (t) => {
      const old = credential;
      await t.apply(
        podOwner(DAEMON_SET, 'occm', MOUNT),
        podOwner(DEPLOYMENT, 'csi', { projected: { sources: [{ secret: { name: 'cloud-config' } }] } }),
        podOwner(DEPLOYMENT, 'dns', { secret: { secretName: 'other' } }),
      );
      await rotate(t, '2027-01');
      await t.condition(...CLOUD_CONFIG, 'False', 'DaemonSet kube-system/occm');
      const rollOut = async (type, name, counts) => {
        const { metadata, spec } = await t.get(type, name);
        expect(spec.template.metadata.annotations).to.have.keys(CHANGED);
        await t.patch(
          type,
          name,
          { status: { observedGeneration: metadata.generation, ...counts } },
          { subresource: 'status' },
        );
      };
      const scheduled = { desiredNumberScheduled: 1, currentNumberScheduled: 1, numberMisscheduled: 0, numberReady: 1 };
      await rollOut(DAEMON_SET, 'occm', { ...scheduled, updatedNumberScheduled: 1, numberAvailable: 1 });
      await t.condition(...CLOUD_CONFIG, 'False', /^waiting for Deployment kube-system\/csi to/);
      expect((await markedCredentials(t.api)).map(({ id }) => id))
        .to.have.length(2)
        .and.include(old.id);

      await rollOut(DEPLOYMENT, 'csi', { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 });
      await replaced(t);
      expect((await t.get(...CLUSTER)).status.workloadCloudConfig.rotation).to.equal('2027-01');
      const generations = [await t.get(DAEMON_SET, 'occm'), await t.get(DEPLOYMENT, 'dns')].map(
        ({ metadata }) => metadata.generation,
      );
      expect(generations).to.eql([2, 1]);
    });

    step('deletes the old credential even so if a restart does not finish', async (t) => {
      await rotate(t, '2027-02');
      await t.condition(...CLOUD_CONFIG, 'False', 'to restart');
      await t.patch('Secret', 'cloud-config', { metadata: { annotations: { [CHANGED]: '2020-01-01T00:00:00Z' } } });
      await replaced(t);
      await hasEvent(t, 'RestartUnfinished', 'DaemonSet kube-system/occm');
    });

    step('goes with the field, the credential first', async (t) => {
      const outage = workload.intercept({}, refuse(500));
      await configure(t, null);
      await t.condition(...CLOUD_CONFIG, 'Unknown', "waiting for the workload cluster's API");
      expect(await markedCredentials(t.api)).to.eql([]);
      outage.remove();
      await t.gone('Secret', 'cloud-config');
      await t.gone('Secret', 'cloud-config-credential');
      await t.eventually(async () => {
        const { status } = await t.get(...CLUSTER);
        expect(status).not.to.have.property('workloadCloudConfig');
        expect(status.conditions.map(({ type }) => type)).not.to.include(CLOUD_CONFIG[2]);
      });
    });

    step('has its credential deleted with the cluster, which needs no answer from that', async (t) => {
      await configure(t, {});
      await replaced(t);
      workload.intercept({}, hang());
      await t.delete('Cluster', 'demo');
      expect(await markedCredentials(t.api)).to.eql([]);
    });
  },
);

describe('workloadCloudConfig', () => {
  scenario("leaves somebody else's Secret alone, also when the field is removed", async (t) => {
    await t.apply(secret('cloud-config', { 'cloud.conf': 'theirs' }));
    await startWorkload(t);
    await t.cluster({ workloadCloudConfig: {} });
    await t.condition(...CLOUD_CONFIG, 'False', 'was not written for this cluster');
    expect(await markedCredentials(t.api)).to.eql([]);
    expect(filesOf(await t.get('Secret', 'cloud-config'))).to.eql({ 'cloud.conf': 'theirs' });

    await t.delete('Secret', 'cloud-config');
    await soleCredential(t);
    await t.delete('Secret', 'cloud-config');
    await t.apply(secret('cloud-config', { 'cloud.conf': 'theirs' }));
    await configure(t, null);
    await t.eventually(async () =>
      expect((await t.get(...CLUSTER)).status).not.to.have.property('workloadCloudConfig'),
    );
    expect(filesOf(await t.get('Secret', 'cloud-config'))).to.eql({ 'cloud.conf': 'theirs' });
  });

  scenario('says what to do about a restricted application credential, which can be copied', async (t) => {
    await t.apply(credentials(restrictedAccount(t)));
    await t.cluster({ workloadCloudConfig: {} });
    await t.condition(...CLOUD_CONFIG, 'False', /restricted application credential.*to type Secret/);
    await t.condition(...CLUSTER, 'CloudReachable');
    expect(t.requests(CREATE)).to.eql([]);

    await startWorkload(t);
    await configure(t, { credentials: { type: 'Identity' } });
    await t.condition(...CLOUD_CONFIG);
    expect((await cloudConfOf(t)).Global['application-credential-id']).to.equal(
      t.cloud.project(t.namespace).credential.id,
    );
  });

  scenario('names the command when its login may no longer delete the credential', async (t) => {
    await configured(t);
    const { id } = await soleCredential(t);
    await t.apply(credentials(restrictedAccount(t)));
    await check(t, 'restricted');
    await t.remove('Cluster', 'demo');
    await t.condition(...CLUSTER, 'Ready', 'False', `openstack application credential delete ${id}`);
    await t.api.remove('identity', `${credentialsPath(t.api)}/${id}`);
    await t.gone(...CLUSTER);
  });

  scenario('replaces the credential of a former user, and says that it is left', async (t) => {
    await configured(t);
    const { id } = await soleCredential(t);
    const { identity } = t.cloud;
    const user = identity.addUser(`${t.namespace}-next`, 'next-password');
    identity.grant(user, t.cloud.project(t.namespace), 'member');
    await t.apply(credentials(t.api.account, { auth: { username: user.name, password: user.password } }));
    await t.eventually(async () => expect((await signInAsWorkload(t)).userId).to.equal(user.id));
    await hasEvent(t, 'CredentialLeftBehind', `openstack application credential delete ${id}`);
    await t.delete('Cluster', 'demo');
    expect([...identity.credentials.values()].filter((each) => each.user === user)).to.eql([]);
  });

  scenario('gives the credential the roles that the spec names', async (t) => {
    await configured(t);
    const { id } = await soleCredential(t);
    await configure(t, { credentials: { roles: ['admin'] } });
    await t.condition(...CLOUD_CONFIG, 'False', 'unassigned role');
    expect((await signInAsWorkload(t)).projectId).to.equal(t.api.projectId);
    await configure(t, { credentials: { roles: ['member'] } });
    expect((await soleCredential(t, id)).roles.map(({ name }) => name)).to.eql(['member']);
  });

  scenario("follows a Secret of the user's, for as long as that works", async (t) => {
    await configured(t);
    await configure(t, { credentials: { type: 'Secret', name: 'theirs', cloudName: 'openstack' } });
    await t.condition(...CLOUD_CONFIG, 'False', `Secret ${t.namespace}/theirs not found`);
    await t.condition(...CLUSTER, 'CloudReachable');

    const password = ' a "b" \\n; #c\té';
    const user = t.cloud.identity.addUser(`${t.namespace}-occm`, password);
    t.cloud.identity.grant(user, t.cloud.project(t.namespace), 'member');
    const theirs = (auth) =>
      t.apply(credentials(t.api.account, { name: 'theirs', auth: { username: user.name, ...auth } }));
    await theirs({ password });
    await t.condition(...CLOUD_CONFIG);
    expect((await signInAsWorkload(t)).userId).to.equal(user.id);
    expect(await markedCredentials(t.api)).to.eql([]);
    expect(await t.get('Secret', 'cloud-config-credential')).to.equal(undefined);
    expect((await t.get('Secret', 'theirs')).metadata.labels).to.have.property('clusterctl.cluster.x-k8s.io/move');

    await theirs({ password: 'mistyped' });
    await t.condition(...CLOUD_CONFIG, 'False', 'correct the credentials in Secret theirs');
    await t.condition(...CLUSTER, 'OpenStackAuthenticationSucceeded');
    await t.apply(credentials(accountIn(t.cloud.cloudsYaml(['demo']), 'demo'), { name: 'theirs' }));
    await t.condition(...CLOUD_CONFIG, 'False', 'is for project demo');
    expect((await cloudConfOf(t)).Global.password).to.equal(password);

    user.password = 'renewed';
    await theirs({ password: user.password });
    await t.eventually(async () => expect((await cloudConfOf(t)).Global.password).to.equal('renewed'));
  });

  scenario('draws on a ClusterIdentity only in the ways that its owner allows', async (t) => {
    const secretRef = { name: 'credentials', namespace: t.namespace };
    const allow = (allowedWorkloadCredentials) =>
      t.apply(infrastructure('OpenStackClusterIdentity', t.namespace, { secretRef, allowedWorkloadCredentials }));
    await allow(undefined);
    await startWorkload(t);
    const identityRef = { type: 'ClusterIdentity', name: t.namespace, cloudName: 'openstack' };
    await t.cluster({ identityRef, workloadCloudConfig: {} });
    await t.condition(...CLOUD_CONFIG, 'False', 'add ApplicationCredential to spec.allowedWorkloadCredentials');
    expect(await t.get('Secret', 'cloud-config')).to.equal(undefined);

    await allow(['ApplicationCredential']);
    await soleCredential(t);
    await configure(t, { credentials: { type: 'Identity' } });
    await t.condition(...CLOUD_CONFIG, 'False', 'add Identity to spec.allowedWorkloadCredentials');
    expect((await cloudConfOf(t)).Global).not.to.have.property('password');

    await allow(['Identity']);
    await t.condition(...CLOUD_CONFIG);
    expect((await cloudConfOf(t)).Global.password).to.equal(t.api.account.entry.auth.password);
  });

  scenario("follows the API's load balancer to OVN, and takes the user's settings", async (t) => {
    await configured(t, {
      apiServer: { managedLoadBalancer: { enabled: true, provider: 'ovn' } },
      managedSubnets: [{ cidr: '10.6.0.0/24' }, { cidr: 'fd00:6::/64' }],
    });
    const external = { 'floating-network-id': (await t.get(...CLUSTER)).status.externalNetwork.id };
    const ovn = { 'lb-provider': 'ovn', 'lb-method': 'SOURCE_IP_PORT', 'manage-security-groups': 'true' };
    expect((await cloudConfOf(t)).LoadBalancer).to.eql({ ...external, ...ovn });

    const settings = { LoadBalancer: { 'lb-provider': 'amphora' }, BlockStorage: { 'ignore-volume-az': 'true' } };
    await configure(t, { settings });
    await t.eventually(async () => {
      expect(await cloudConfOf(t)).to.deep.include({
        ...settings,
        LoadBalancer: { ...external, ...settings.LoadBalancer },
      });
    });
  });

  scenario(
    'turns load balancers off on a cloud without Octavia',
    { cloud: { absentServices: ['load-balancer'] } },
    async (t) => {
      await configured(t);
      expect((await cloudConfOf(t)).LoadBalancer).to.eql({ enabled: 'false' });
    },
  );

  scenario('is refused with fields that do not go together, or a setting that is no name', async (t) => {
    const refusal = (workloadCloudConfig) => t.refusal(t.apply(cluster({ workloadCloudConfig })));
    expect(await refusal({ credentials: { type: 'Secret', name: 'x' } })).to.include('name and cloudName are needed');
    expect(await refusal({ credentials: { name: 'x', cloudName: 'y' } })).to.include('not allowed otherwise');
    expect(await refusal({ credentials: { type: 'Identity', rotation: '1' } })).to.include('roles and rotation');
    expect(await refusal({ settings: { global: { password: 'x' } } })).to.include('follows from the credentials');
    expect(await refusal({ settings: { 'A]\n[Global': {} } })).to.include('is not a section');
    expect(await refusal({ settings: { Route: { 'a=b': 'c' } } })).to.include('is not the name of a setting');
  });
});
