// What these tests assert is what the provider relies on. They run unchanged against the simulated cloud and, when
// OS_CLOUD is set, against a real one, so that the simulation cannot drift into agreeing with the provider's mistakes.

import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { hasAdministrator, realProject, simulatedProject } from '../support/clouds.js';
import { beforeExit } from '../support/hooks.js';
import { FLAVOR, IMAGE } from '../support/manifests.js';

export const NO_SUCH_ID = '00000000-0000-4000-8000-000000000000';

const release = process.env.TEST_RELEASE || '2026.2';

/** The cloud is Zed without OVN, and not 2026.2 with it. Where the two differ, a test says what each does. */
export const isZed = release === 'zed';

/** Long enough for a loaded machine to see the states in between. */
const SIMULATED = { release, buildMs: 1000, loadBalancerMs: 400 };

/** Makes something on first use, so that a test pays only for what it needs. */
export function once(make) {
  let made;
  return () => (made ??= make());
}

const project = once(async () => {
  if (process.env.OS_CLOUD && !hasAdministrator) {
    throw new Error('The contract suite sets quotas in a project of its own. Set OS_ADMIN_CLOUD.');
  }
  const name = `contract-${randomBytes(4).toString('hex')}`;
  const opened = await (process.env.OS_CLOUD ? realProject(name) : simulatedProject(name, SIMULATED));
  beforeExit(opened.release);
  return opened;
});

/** Requests to one service. Each gives `{ status, headers, body }`, errors too. */
function client(service, role = 'api') {
  const send = (method) => async (path, body, options) =>
    (await project())[role].request(service, method, path, { body, ...options });
  return {
    get: (path, options) => send('GET')(path, undefined, options),
    post: send('POST'),
    put: send('PUT'),
    delete: send('DELETE'),
    create: async (path, kind, fields) => (await project())[role].create(service, path, kind, fields),
  };
}

export const api = async () => (await project()).api;
export const adminApi = async () => (await project()).admin;
/** The simulated cloud itself, or undefined on a real one. */
export const simulated = async () => (await project()).cloud;
export const keystone = client('identity');
export const nova = client('compute');
export const neutron = client('network');
export const glance = client('image');
export const cinder = client('volume');
export const octavia = client('load-balancer');
export const admin = (service) => client(service, 'admin');

/** Asserts a status and, if given, something that the body says. */
export function expectAnswer({ status, body }, wanted, text = '') {
  const said = typeof body === 'string' ? body : JSON.stringify(body);
  expect(status, said).to.equal(wanted);
  expect(said).to.include(text);
  return body;
}

export function expectNeutronError({ status, body }, wanted, type) {
  expect([status, body.NeutronError?.type], JSON.stringify(body)).to.deep.equal([wanted, type]);
}

/** Waits for a resource to have these fields, and gives it. */
export function reaches(service, path, fields) {
  return eventually(async () => {
    const [resource] = Object.values((await service.get(path)).body);
    expect(resource).to.deep.include(fields);
    return resource;
  });
}

export const gone = (service, path) => eventually(async () => expectAnswer(await service.get(path), 404));

export const ids = (resources) => resources.map(({ id }) => id);

/** Runs `action` under these limits. */
export async function withQuota(service, path, key, limits, action) {
  const set = async (values) => admin(service).put(`${path}/${(await api()).projectId}`, { [key]: values });
  expect((await set(limits)).status).to.be.oneOf([200, 202]);
  try {
    await action();
  } finally {
    await set(Object.fromEntries(Object.keys(limits).map((name) => [name, -1])));
  }
}

export const imageId = once(async () => (await glance.get(`/images?name=${IMAGE}`)).body.images[0].id);

export const flavorId = once(
  async () => (await nova.get('/flavors/detail')).body.flavors.find(({ name }) => name === FLAVOR).id,
);

export const externalId = once(async () => (await neutron.get('/networks?router:external=true')).body.networks[0].id);

export async function createNetwork(cidr, subnetFields = {}) {
  const network = await neutron.create('/networks', 'network', { name: `net-${cidr}` });
  const fields = { network_id: network.id, ip_version: 4, cidr, ...subnetFields };
  return { network, subnet: await neutron.create('/subnets', 'subnet', fields) };
}

/** A network whose subnet has a route to the outside. */
export const routed = once(async () => {
  const { network, subnet } = await createNetwork('10.7.0.0/24');
  const external_gateway_info = { network_id: await externalId() };
  const router = await neutron.create('/routers', 'router', { external_gateway_info });
  expectAnswer(await neutron.put(`/routers/${router.id}/add_router_interface`, { subnet_id: subnet.id }), 200);
  return { network, subnet, router };
});

export async function portBody(fields = {}) {
  return { port: { network_id: (await routed()).network.id, ...fields } };
}

export async function createPort(fields) {
  return expectAnswer(await neutron.post('/ports', await portBody(fields)), 201).port;
}

export async function serverBody(fields = {}) {
  return {
    server: { name: 'server', imageRef: await imageId(), flavorRef: await flavorId(), networks: 'none', ...fields },
  };
}

/** Gives the id. */
export async function createServer(fields, hints) {
  const body = { ...(await serverBody(fields)), 'os:scheduler_hints': hints };
  return expectAnswer(await nova.post('/servers', body), 202).server.id;
}

export async function createVolume(fields) {
  const { volume } = expectAnswer(await cinder.post('/volumes', { volume: { size: 1, ...fields } }), 202);
  expect(volume.status).to.equal('creating');
  return reaches(cinder, `/volumes/${volume.id}`, { status: 'available' });
}

/** An entry of `block_device_mapping_v2`. */
export const device = ({ id }, boot_index, fields) => ({
  ...{ source_type: 'volume', destination_type: 'volume', uuid: id, boot_index },
  ...fields,
});

export const BALANCERS = '/lbaas/loadbalancers';

/** Asks for a load balancer, and gives the answer. */
export async function postBalancer(fields) {
  return octavia.post(BALANCERS, { loadbalancer: { vip_subnet_id: (await routed()).subnet.id, ...fields } });
}

export const settled = ({ id }) => reaches(octavia, `${BALANCERS}/${id}`, { provisioning_status: 'ACTIVE' });

export async function deleteBalancer(balancer) {
  await settled(balancer);
  expectAnswer(await octavia.delete(`${BALANCERS}/${balancer.id}?cascade=true`), 204);
  await gone(octavia, `${BALANCERS}/${balancer.id}`);
}

/** Runs `action` with the id of a new image. */
export async function withImage(fields, action) {
  const image = { name: 'other', disk_format: 'raw', container_format: 'bare', ...fields };
  const { id } = expectAnswer(await glance.post('/images', image), 201);
  try {
    const headers = { 'content-type': 'application/octet-stream' };
    expectAnswer(await glance.put(`/images/${id}/file`, Buffer.alloc(4096), { headers }), 204);
    await action(id);
  } finally {
    await glance.delete(`/images/${id}`);
  }
}
