import { expect } from 'chai';
import { signIn } from '#hack/lab/openstack-api.js';
import { admin, api, expectAnswer, ids, isZed, keystone, nova, once } from './cloud.js';

async function logIn(auth) {
  const url = `${(await api()).root('identity')}/auth/tokens`;
  const headers = { 'content-type': 'application/json' };
  const answer = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ auth }) });
  return { status: answer.status, token: answer.headers.get('x-subject-token'), body: await answer.json() };
}

async function byPassword(password) {
  const { userId, projectId, account } = await api();
  const user = { id: userId, password: password ?? account.entry.auth.password };
  return logIn({ identity: { methods: ['password'], password: { user } }, scope: { project: { id: projectId } } });
}

const credentials = async () => `/users/${(await api()).userId}/application_credentials`;
const createCredential = async (name, fields) =>
  keystone.create(await credentials(), 'application_credential', { name, ...fields });
const post = async (fields, options) => keystone.post(await credentials(), { application_credential: fields }, options);
const proof = ({ id, secret }) => ({ methods: ['application_credential'], application_credential: { id, secret } });

describe('Keystone', () => {
  const credential = once(() => createCredential('kept'));

  it('gives a token with its project, its expiry and a catalogue', async () => {
    const { token } = expectAnswer(await byPassword(), 201);
    expect(token.project.id).to.equal((await api()).projectId);
    expect(Date.parse(token.expires_at)).to.be.above(Date.parse(token.issued_at));
    const types = token.catalog.map(({ type }) => type);
    expect(types).to.include.members(['compute', 'network', 'image', 'load-balancer']);
    expect(token.catalog[0].endpoints[0]).to.include.keys('interface', 'region', 'region_id', 'url');
  });

  it(`lists Cinder as ${isZed ? "volumev3, with the project's id" : 'block-storage, with no project id'}`, async () => {
    const { catalog, project } = expectAnswer(await byPassword(), 201).token;
    const entries = catalog.filter(({ type }) => /^volume|^block-storage$/.test(type));
    const listed = entries.map(({ type, endpoints }) => [type, endpoints[0].url.replace(/.*\/v3/, '/v3')]);
    expect(listed).to.eql([isZed ? ['volumev3', `/v3/${project.id}`] : ['block-storage', '/v3']]);
  });

  it(`gives the user ${isZed ? "Octavia's own role too" : 'no role but member'}`, async () => {
    const roles = expectAnswer(await byPassword(), 201).token.roles.map(({ name }) => name);
    // A real Keystone adds the role that member implies.
    const granted = roles.filter((name) => name !== 'reader');
    expect(granted).to.have.members(isZed ? ['member', 'load-balancer_member'] : ['member']);
  });

  it('refuses a wrong password with 401', async () => {
    expectAnswer(await byPassword('wrong'), 401, 'requires authentication');
  });

  it('scopes an application credential by itself, and refuses a scope', async () => {
    const { projectId, account } = await api();
    const { id, secret } = await credential();
    const auth = { auth_url: account.entry.auth.auth_url, application_credential_id: id };
    const signedIn = await signIn({ entry: { auth: { ...auth, application_credential_secret: secret } } });
    expect(signedIn.projectId).to.equal(projectId);
    const scoped = await logIn({ identity: proof({ id, secret }), scope: { project: { id: projectId } } });
    expectAnswer(scoped, 401, 'cannot request a scope');
  });

  it("shows an application credential's roles and access rules in its token", async () => {
    const rule = { service: 'compute', method: 'GET', path: '/v2.1/flavors' };
    const limited = await createCredential('limited', { roles: [{ name: 'member' }], access_rules: [rule] });
    const tokenOf = async (each) => expectAnswer(await logIn({ identity: proof(each) }), 201).token;
    const { roles, application_credential } = await tokenOf(limited);
    expect(roles.map(({ name }) => name)).to.include('member');
    expect(application_credential.access_rules).to.have.length(1);
    expect(application_credential.access_rules[0]).to.include(rule);
    expect((await tokenOf(await credential())).application_credential).not.to.have.property('access_rules');
  });

  it('answers 404 for a deleted application credential', async () => {
    const doomed = await createCredential('doomed');
    expectAnswer(await keystone.delete(`${await credentials()}/${doomed.id}`), 204);
    expectAnswer(await logIn({ identity: proof(doomed) }), 404, 'Could not find Application Credential');
  });

  it('takes the secret that it is given, and never shows it again', async () => {
    const secret = 'Qm9vdHN0cmFwLXNlY3JldC1vZi00My1jaGFyYWN0ZX_';
    const { id } = await createCredential('chosen', { secret, description: 'a mark' });
    const { token } = expectAnswer(await logIn({ identity: proof({ id, secret }) }), 201);
    expect(token.user.id).to.equal((await api()).userId);

    const listed = expectAnswer(await keystone.get(await credentials()), 200).application_credentials;
    const read = expectAnswer(await keystone.get(`${await credentials()}/${id}`), 200).application_credential;
    for (const shown of [listed.find((each) => each.id === id), read]) {
      expect(shown).to.include({
        name: 'chosen',
        description: 'a mark',
        project_id: token.project.id,
        unrestricted: null,
      });
      expect(shown).not.to.have.property('secret');
    }
  });

  it('refuses a second application credential of one name', async () => {
    expectAnswer(await post({ name: (await credential()).name }), 409, 'Duplicate entry');
  });

  it('lets a restricted application credential list the others, but neither create nor delete one', async () => {
    const { token, body } = await logIn({ identity: proof(await credential()) });
    expect(body.token.application_credential.restricted).to.equal(true);
    const options = { headers: { 'x-auth-token': token } };
    const { id } = await credential();
    expect(ids(expectAnswer(await keystone.get(await credentials(), options), 200).application_credentials)).to.include(
      id,
    );
    expectAnswer(await post({ name: 'child' }, options), 403, 'not allowed for managing additional');
    expectAnswer(await keystone.delete(`${await credentials()}/${id}`, undefined, options), 403);
  });

  it('lets an unrestricted one create others, which outlive it', async () => {
    const parent = await createCredential('parent', { unrestricted: true });
    const { token, body } = await logIn({ identity: proof(parent) });
    expect(body.token.application_credential.restricted).to.equal(false);
    const child = expectAnswer(await post({ name: 'child' }, { headers: { 'x-auth-token': token } }), 201);
    expectAnswer(await keystone.delete(`${await credentials()}/${parent.id}`), 204);
    expectAnswer(await logIn({ identity: proof(child.application_credential) }), 201);
  });

  it('gives an application credential only roles that its creator has', async () => {
    expectAnswer(await post({ name: 'roles', roles: [{ name: 'admin' }] }), 400, 'unassigned role');
    expectAnswer(
      await post({ name: 'roles', roles: [{ name: 'no-such-role' }] }),
      404,
      'Role no-such-role is not defined',
    );
    expectAnswer(await post({ name: 'roles', roles: [{ name: 'member' }] }), 201, 'member');
  });

  it("answers 403 for another user's application credential, and 404 for one that has gone", async () => {
    const { account, projectId } = await api();
    const asAdmin = admin('identity');
    const user = await asAdmin.create('/users', 'user', { name: `other-${projectId}`, password: 'other-password' });
    const [role] = (await asAdmin.get('/roles?name=member')).body.roles;
    expectAnswer(await asAdmin.put(`/projects/${projectId}/users/${user.id}/roles/${role.id}`), 204);
    const auth = { ...account.entry.auth, username: user.name, password: 'other-password' };
    const other = await signIn({ ...account, entry: { ...account.entry, auth } });
    const path = `/users/${user.id}/application_credentials`;
    const { id } = await other.create('identity', path, 'application_credential', { name: 'theirs' });

    expectAnswer(await keystone.get(`${await credentials()}/${id}`), 403);
    expectAnswer(await keystone.delete(`${await credentials()}/${id}`), 403);
    await other.remove('identity', `${path}/${id}`);
    expectAnswer(await keystone.get(`${await credentials()}/${id}`), 404);
    expectAnswer(await keystone.delete(`${await credentials()}/${id}`), 404);
    await asAdmin.delete(`/users/${user.id}`);
  });

  it('makes the services refuse a revoked token', async () => {
    const { token } = await logIn({ identity: proof(await credential()) });
    expectAnswer(await keystone.delete('/auth/tokens', undefined, { headers: { 'x-subject-token': token } }), 204);
    expectAnswer(await nova.get('/limits', { headers: { 'x-auth-token': token } }), 401);
  });
});
