import { expect } from 'chai';
import { signIn } from '#hack/lab/openstack-api.js';
import { api, expectAnswer, isZed, keystone, nova, once } from './cloud.js';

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
const createCredential = async (name) => keystone.create(await credentials(), 'application_credential', { name });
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

  it('answers 404 for a deleted application credential', async () => {
    const doomed = await createCredential('doomed');
    expectAnswer(await keystone.delete(`${await credentials()}/${doomed.id}`), 204);
    expectAnswer(await logIn({ identity: proof(doomed) }), 404, 'Could not find Application Credential');
  });

  it('makes the services refuse a revoked token', async () => {
    const { token } = await logIn({ identity: proof(await credential()) });
    expectAnswer(await keystone.delete('/auth/tokens', undefined, { headers: { 'x-subject-token': token } }), 204);
    expectAnswer(await nova.get('/limits', { headers: { 'x-auth-token': token } }), 401);
  });
});
