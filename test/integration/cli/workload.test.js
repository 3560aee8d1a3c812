import { expect } from 'chai';
import { accountIn, signIn } from '#hack/lab/openstack-api.js';
import { reply } from '#hack/proxy/faults.js';
import { abandon, capoTsIn } from '../../support/command.js';
import { idsOf, leftoversOf, survivors } from '../../support/leftovers.js';
import { cluster, credentials, infrastructure } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { credentialsPath, markedCredentials, soleCredential, startWorkload } from '../../support/workload.js';
import { expectFindings, findingsOf } from './check-cases.js';

const json = async (t, ...args) => JSON.parse((await capoTsIn(t, [...args, '-o', 'json'])).stdout);

story('What a workload cluster has', (step) => {
  let credential, name, made;

  async function described(t, ...args) {
    const { resources, warnings, cloudErrors } = await json(t, 'describe', 'demo', ...args);
    expect(cloudErrors).to.eql([]);
    return { warnings, ...resources[0].children.find(({ kind }) => kind === 'workload cluster') };
  }

  step('is shown by capo-ts describe, with what a deletion would do to it', async (t) => {
    await startWorkload(t);
    const { status } = await t.cluster({ workloadCloudConfig: {}, workloadCleanup: { loadBalancers: 'Delete' } });
    [credential, name] = [await soleCredential(t), status.workloadClusterName];
    const named = leftoversOf(t, status);
    const volume = await named.volume();
    made = [...(await named.service('web')), await named.group('web'), volume, await named.snapshot(volume)];
    await leftoversOf(t, status, 'kubernetes').volume();

    const workload = await described(t);
    expect(workload.name).to.equal(name);
    expect(idsOf(workload.children)).to.have.members(idsOf([credential, ...made]));
    const shown = ({ id }) => workload.children.find((each) => each.id === id).name;
    expect([shown(made[0]), shown(volume)]).to.eql([`${made[0].name} (Delete)`, 'pvc-data (Retain)']);
    expect((await json(t, 'orphans')).orphans).to.eql([]);
  });

  step('is described with the login of another user, who cannot see the credential', async (t) => {
    const user = t.cloud.identity.addUser(`${t.namespace}-operator`, 'password');
    t.cloud.identity.grant(user, t.cloud.project(t.namespace), 'member');
    const { entry } = t.api.account;
    const api = await signIn({
      entry: { ...entry, auth: { ...entry.auth, username: user.name, password: user.password } },
    });
    const { children, warnings } = await described({ ...t, api }, '--os-cloud', 'openstack');
    expect(children[0]).to.include({ kind: 'application credential', id: credential.id, state: '?' });
    expect(warnings).to.eql([]);
  });

  step('is no obstacle to the commands where a proxy hides the rest of Keystone', async (t) => {
    const match = { project: t.namespace, path: /application_credentials/ };
    const proxy = t.cloud.traffic.intercept(match, reply({ status: 404, body: '<html>' }));
    const { code, stderr } = await capoTsIn(t, ['orphans']);
    proxy.remove();
    expect(stderr).to.include('warning: application credentials are not shown');
    expect(code).to.equal(0);
  });

  step('is described as missing while the manager cannot replace it', async (t) => {
    await t.patch('Cluster', 'demo', { spec: { paused: true } });
    await t.condition('OpenStackCluster', 'demo', 'Paused');
    await t.api.remove('identity', `${credentialsPath(t.api)}/${credential.id}`);
    expect((await described(t)).children[0]).to.include({ id: credential.id, state: 'MISSING' });
    await t.patch('Cluster', 'demo', { spec: { paused: false } });
    credential = await soleCredential(t, credential.id);
  });

  step('is listed by capo-ts orphans once the cluster has gone, which deletes it on request', async (t) => {
    await abandon(t, 'OpenStackCluster', 'Cluster', 'demo');
    const { orphans } = await json(t, 'orphans', '--os-cloud', 'openstack');
    expect(idsOf(orphans.filter(({ workloadCluster }) => workloadCluster))).to.have.members(idsOf(made));
    expect(orphans.find(({ id }) => id === made[0].id).workloadCluster).to.equal(name);

    const { code, stderr } = await capoTsIn(t, [
      'orphans',
      '--os-cloud',
      'openstack',
      '--yes',
      '--delete',
      ...idsOf(orphans),
    ]);
    expect(code, stderr).to.equal(0);
    expect(await survivors(t, orphans)).to.eql([]);
    expect(await markedCredentials(t.api)).to.eql([]);
    expect(await t.owned('volumes')).to.have.length(1);
  });
});

describe('capo-ts check, of workloadCloudConfig,', () => {
  const using = (source, spec) => cluster({ workloadCloudConfig: { credentials: source }, ...spec });
  const THEIRS = { type: 'Secret', name: 'theirs', cloudName: 'openstack' };

  scenario('finds a login that may not create an application credential', async (t) => {
    const account = accountIn(t.cloud.cloudsYaml([t.namespace]), `${t.namespace}-appcred`);
    expectFindings(await findingsOf(t, using(undefined), { account }), /^error spec.workloadCloudConfig: .*restricted/);
    expectFindings(await findingsOf(t, using({ type: 'Identity' }), { account }));
    expectFindings(await findingsOf(t, using(undefined, { workloadCleanup: { volumes: 'Delete' } })));
  });

  scenario('finds a ClusterIdentity that does not allow it', async (t) => {
    const secretRef = { name: 'credentials', namespace: t.namespace };
    const identityRef = { type: 'ClusterIdentity', name: 'shared', cloudName: 'openstack' };
    const allowing = (type) => {
      const identity = infrastructure('OpenStackClusterIdentity', 'shared', {
        secretRef,
        allowedWorkloadCredentials: [type],
      });
      return findingsOf(t, [identity, using({ type: 'Identity' }, { identityRef })], { offline: true });
    };
    expectFindings(await allowing('ApplicationCredential'), /^error spec.workloadCloudConfig: .*add Identity to/);
    expectFindings(await allowing('Identity'));
  });

  scenario('finds a Secret that does not log in, or that cloud.conf cannot express', async (t) => {
    const check = (auth, options) =>
      findingsOf(t, [credentials(t.api.account, { name: 'theirs', auth }), using(THEIRS)], options);
    expectFindings(await check({}));
    expectFindings(await check({ password: 'wrong' }), /^error spec.workloadCloudConfig.credentials: login failed/);
    expectFindings(await check({ password: 'a\rb' }, { offline: true }), /password has a carriage return/);
  });
});
