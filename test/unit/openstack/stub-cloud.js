import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { pino } from 'pino';
import { readCloudConfig } from '#openstack/config.js';
import { Connections } from '#openstack/http.js';
import { Session } from '#openstack/session.js';
import { systemClock } from '#runtime/clock.js';

export const PASSWORD = 'Zq7-marker"pass\\wörd<&> 91';
export const call = { signal: new AbortController().signal };
export const get = (service = 'compute', path = ['servers', 'a']) => ({
  service,
  operation: 'thing_get',
  method: 'GET',
  path,
});
export const post = (more) => ({
  ...get('compute', ['servers']),
  operation: 'thing_create',
  method: 'POST',
  body: {},
  ...more,
});

const cleanUps = [];

/** For `afterEach`. */
export async function closeAll() {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
}

/** Listens on loopback until `closeAll`, and gives the port. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export const catalogEntry = (type, url, more) => ({
  type,
  endpoints: [{ interface: 'public', region_id: 'one', url, ...more }],
});

/**
 * A Keystone, and services that answer what `answer(request, response)` returns: `[status, body, headers]`, or nothing
 * to leave the response to the test. `login` overrides Keystone in the same way.
 */
export async function stubCloud(answer = () => [200, {}], tls = undefined) {
  const cloud = { answer, logins: [], requests: [], logged: [], valid: new Set(), lifeMs: 3_600_000, now: Date.now };

  const issue = () => {
    const id = `gAAAAA-marker-token-${cloud.logins.length}`;
    cloud.valid.add(id);
    const token = {
      issued_at: new Date(cloud.now()).toISOString(),
      expires_at: new Date(cloud.now() + cloud.lifeMs).toISOString(),
      project: { id: 'p1', name: 'demo' },
      catalog: cloud.catalog,
    };
    return [201, { token }, { 'x-subject-token': id }];
  };
  const route = (request, response) => {
    if (request.url === '/v3/auth/tokens') {
      cloud.logins.push(request);
      return cloud.login?.(request, response) ?? issue();
    }
    cloud.requests.push(request);
    return cloud.valid.has(request.headers['x-auth-token']) ? cloud.answer(request, response) : [401, 'expired'];
  };
  const handle = async (incoming, response) => {
    const { method, url, headers } = incoming;
    const reply = await route({ method, url, headers, body: await text(incoming) }, response);
    if (!reply) return;
    const [status, body = '', extra] = reply;
    response.writeHead(status, extra).end(typeof body === 'string' ? body : JSON.stringify(body));
  };

  cloud.server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  cloud.url = `http${tls ? 's' : ''}://127.0.0.1:${await listen(cloud.server)}`;
  cloud.catalog = [
    catalogEntry('compute', `${cloud.url}/nova/v2.1`),
    catalogEntry('network', `${cloud.url}/neutron`),
    catalogEntry('image', `${cloud.url}/glance/`),
    catalogEntry('volumev3', `${cloud.url}/cinder/v3/p1`),
    catalogEntry('load-balancer', `${cloud.url}/octavia`),
  ];
  cloud.session = ({ entry, cacert, ...options } = {}) => {
    const auth = { auth_url: cloud.url, user_id: 'u1', password: PASSWORD, project_id: 'p1' };
    const cloudsYaml = JSON.stringify({ clouds: { demo: { auth, ...entry } } });
    const log = pino({ level: 'debug' }, { write: (line) => cloud.logged.push(JSON.parse(line)) });
    const config = readCloudConfig({ cloudsYaml, cloudName: 'demo', cacert });
    const connections = new Connections(config);
    const session = new Session(config, { clock: systemClock, log, connections, ...options });
    cleanUps.push(
      () => session.close(),
      () => connections.close(),
    );
    return session;
  };
  return cloud;
}

/** The error with which `promise` rejects. */
export function failure(promise) {
  return promise.then(
    () => expect.fail('expected a failure'),
    (error) => error,
  );
}
