import http from 'node:http';
import { connect, createServer } from 'node:net';
import { expect } from 'chai';
import { createCertificate } from '#hack/sim/certificate.js';
import { call, closeAll, failure, get, listen, post, stubCloud } from './stub-cloud.js';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'NO_PROXY', 'no_proxy'];

describe('connections to a cloud', () => {
  const environment = { ...process.env };
  let ca, tls;
  before(async () => ({ ca, ...tls } = await createCertificate()));
  beforeEach(() => PROXY_VARIABLES.forEach((name) => delete process.env[name]));
  afterEach(async () => {
    for (const name of PROXY_VARIABLES) {
      if (name in environment) process.env[name] = environment[name];
      else delete process.env[name];
    }
    await closeAll();
  });

  it('trust a private CA from cacert, and are kept alive', async () => {
    const cloud = await stubCloud(undefined, tls);
    let handshakes = 0;
    cloud.server.on('secureConnection', () => handshakes++);
    const session = cloud.session({ cacert: ca });
    for (let count = 0; count < 20; count++) await session.send(get(), call);
    expect(handshakes).to.be.within(1, 5);
  });

  it('use the system roots when cacert is absent or blank, and send no password to a stranger', async () => {
    const cloud = await stubCloud(undefined, tls);
    for (const cacert of [undefined, '\n']) {
      const error = await failure(cloud.session({ cacert }).send(post(), call));
      expect(error).to.include({ kind: 'unavailable', ambiguous: false });
      expect(error.message).to.include('"cacert"');
    }
    expect(cloud.logins).to.deep.equal([]);
    await cloud.session({ entry: { verify: false } }).send(post(), call);
  });

  it('go through HTTPS_PROXY, unless NO_PROXY covers the host', async () => {
    const cloud = await stubCloud(undefined, tls);
    const tunnels = [];
    const proxy = http.createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = connect(cloud.server.address().port, '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => undefined);
      socket.pipe(onward).pipe(socket);
    });
    process.env.HTTPS_PROXY = `http://127.0.0.1:${await listen(proxy)}`;

    process.env.NO_PROXY = '.svc,127.0.0.0/8';
    await cloud.session({ cacert: ca }).send(get(), call);
    expect(tunnels).to.deep.equal([]);

    process.env.NO_PROXY = '.svc';
    await cloud.session({ cacert: ca }).send(get(), call);
    expect(tunnels).to.include(new URL(cloud.url).host);
    expect((await failure(cloud.session().identity(call))).message).to.include('certificate');
  });

  it('ask whether a write may leave only once the handshake is over', async () => {
    const cloud = await stubCloud(undefined, tls);
    let leading = true;
    const slow = createServer((socket) => {
      leading = false;
      cloud.server.emit('connection', socket);
    });
    const session = cloud.session({
      cacert: ca,
      entry: { compute_endpoint_override: `https://127.0.0.1:${await listen(slow)}` },
      beforeWrite: () => expect(leading, 'still the leader').to.equal(true),
    });
    expect((await failure(session.send(post(), call))).message).to.include('still the leader');
    expect(cloud.requests).to.deep.equal([]);
  });

  it('time out when the proxy never answers', async () => {
    const cloud = await stubCloud(undefined, tls);
    process.env.HTTPS_PROXY = `http://127.0.0.1:${await listen(http.createServer().on('connect', () => undefined))}`;
    expect((await failure(cloud.session({ timeoutMs: 200 }).identity(call))).message).to.include(
      'no answer within 0.2 s',
    );
  });
});
