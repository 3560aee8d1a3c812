import { expect } from 'chai';
import fc from 'fast-check';
import { z } from 'zod';
import { eventually } from '#hack/lab/wait.js';
import { redact } from '#openstack/redact.js';
import { registry } from '#runtime/metrics.js';
import { manualClock } from './manual-clock.js';
import { call, closeAll, failure, get, PASSWORD, post, stubCloud } from './stub-cloud.js';

const neutron = (type, message) => ({ NeutronError: { type, message } });
const NGINX = '<html><head><title>404</title></head><body><h1>404 Not Found</h1><hr>nginx</body></html>';

describe('failed OpenStack requests', () => {
  afterEach(closeAll);

  for (const [service, status, body, kind, words] of [
    [
      'compute',
      403,
      { forbidden: { message: 'Quota exceeded for cores' } },
      'quota',
      'Nova answered 403: Quota exceeded for cores',
    ],
    ['compute', 403, { forbidden: { message: "Policy doesn't allow os-quota-sets" } }, 'forbidden', 'Policy'],
    ['compute', 404, { itemNotFound: { message: 'Instance a could not be found.' } }, 'notFound', 'Instance a'],
    ['compute', 404, NGINX, 'unavailable', 'not as Nova does'],
    ['compute', 404, { message: 'no Route matched' }, 'unavailable', 'not as Nova does'],
    ['compute', 406, { computeFault: { message: 'Version 2.94' } }, 'unsupported', '2.94'],
    ['network', 409, neutron('OverQuota', "Quota exceeded for resources: ['port']."), 'quota', "['port']"],
    ['network', 409, neutron('PortInUse', 'In use.'), 'conflict', 'In use.'],
    ['network', 400, neutron('BadRequest', 'Bad.'), 'invalid', 'Bad.'],
    ['volume', 413, { overLimit: { message: 'VolumeLimitExceeded: too many', retryAfter: '0' } }, 'quota', 'too many'],
    ['load-balancer', 403, { faultstring: 'Quota has been met for resources: Listener' }, 'quota', 'Listener'],
    ['load-balancer', 501, { faultstring: 'Provider ovn does not support it' }, 'unsupported', 'ovn'],
    [
      'image',
      404,
      '<html><body>No image found with ID a<br /></body></html>',
      'notFound',
      '404: No image found with ID a',
    ],
    ['image', 404, NGINX, 'unavailable', 'not as Glance does'],
  ]) {
    it(`takes ${service}'s ${status} "${words}" for ${kind}`, async () => {
      const cloud = await stubCloud(() => [status, body]);
      const error = await failure(cloud.session().send(post({ service }), call));
      expect(error).to.include({ kind, status, ambiguous: false });
      expect(error.message).to.include(words);
    });
  }

  for (const [what, answer] of Object.entries({
    'a 503': () => [503, '<h1>Service Unavailable</h1>'],
    'a reset': (_, response) => void response.destroy(),
    'a reply cut short': (_, response) =>
      void response.writeHead(202, { 'content-length': 9 }).write('{', () => response.destroy()),
    'a 2xx that is not JSON': () => [202, '<h1>Sign in</h1>'],
    'a 2xx of the wrong shape': () => [202, { id: 1 }],
  })) {
    it(`calls a write unclear after ${what}, and does not repeat it`, async () => {
      const cloud = await stubCloud(answer);
      const error = await failure(cloud.session().fetch(post(), z.object({ id: z.string() }), call));
      expect(error).to.include({ kind: 'unavailable', ambiguous: true });
      expect(cloud.requests).to.have.length(1);
    });
  }

  it('calls a write unclear when it is cancelled after leaving', async () => {
    const caller = new AbortController();
    const cloud = await stubCloud(() => caller.abort());
    expect(await failure(cloud.session().send(post(), caller))).to.include({ ambiguous: true });
  });

  it('knows that a write never left when the connection is refused', async () => {
    const [cloud, gone] = [await stubCloud(), await stubCloud()];
    gone.server.close();
    const error = await failure(cloud.session({ entry: { compute_endpoint_override: gone.url } }).send(post(), call));
    expect(error).to.include({ kind: 'unavailable', ambiguous: false });
    expect(error.message).to.include('ECONNREFUSED');
  });

  it('tries a read three times', async () => {
    const cloud = await stubCloud(() => [cloud.requests.length === 3 ? 200 : 502]);
    const session = cloud.session();
    await session.send(get(), call);
    expect(await failure(session.send(get(), call))).to.include({ status: 502, ambiguous: false });
    expect(cloud.requests).to.have.length(6);
  });

  it('follows no redirect', async () => {
    const elsewhere = await stubCloud();
    const cloud = await stubCloud(() => [307, '', { location: elsewhere.url }]);
    expect((await failure(cloud.session().send(get(), call))).message).to.include('redirects are not followed');
    expect(elsewhere.requests).to.deep.equal([]);
  });

  it('cuts off an endless reply', async () => {
    const cloud = await stubCloud((_, response) => {
      const more = () => response.write(Buffer.alloc(1 << 20));
      response.on('drain', more);
      more();
    });
    expect((await failure(cloud.session().send(get(), call))).message).to.include('limit of 32 MiB');
    expect(cloud.requests).to.have.length(1);

    const session = cloud.session();
    const errors = await Promise.all(Array.from({ length: 8 }, () => failure(session.send(get(), call))));
    expect(errors.map(({ message }) => message).join()).to.include('together are larger than the limit of 64 MiB');
    cloud.answer = () => [200, ' '.repeat(3 << 20)];
    await session.send(get(), call);
  });

  it('fails the whole queue after one time-out when a service hangs, and spares the others', async () => {
    const cloud = await stubCloud(({ url }) => (url.startsWith('/nova') ? undefined : [200]));
    const session = cloud.session({ timeoutMs: 4000 });
    const hung = Promise.all(Array.from({ length: 200 }, () => failure(session.send(post(), call))));
    await session.send(get('network'), call);
    const errors = await hung;
    expect(errors.every(({ kind }) => kind === 'unavailable')).to.equal(true);
    expect(errors.filter(({ ambiguous }) => ambiguous)).to.have.length(16);
    expect(cloud.requests).to.have.length(17);
  });

  it('honours Retry-After, and asks again whether the write may leave', async () => {
    const clock = manualClock();
    const cloud = await stubCloud(() => [429, {}, { 'retry-after': 7 }]);
    const asked = [];
    const sent = cloud.session({ clock, beforeWrite: () => asked.push(clock.now()) }).send(post(), call);
    await eventually(() => expect(clock.pending).to.equal(1));
    cloud.answer = () => [202];
    await clock.advance(7000);
    await sent;
    expect(asked.map((at) => at - asked[0])).to.deep.equal([0, 7000]);
  });

  it('reports a long Retry-After, and sends nothing until it is over', async () => {
    const clock = manualClock();
    const cloud = await stubCloud(() => [429, {}, { 'retry-after': 120 }]);
    const session = cloud.session({ clock });
    for (const request of [post(), get()]) {
      expect(await failure(session.send(request, call))).to.include({ kind: 'rateLimited', retryAfterMs: 120_000 });
    }
    expect(cloud.requests).to.have.length(1);
  });

  it('sends no write that beforeWrite stops, and still reads', async () => {
    const cloud = await stubCloud();
    const fence = new Error('no longer the leader');
    const session = cloud.session({
      beforeWrite() {
        throw fence;
      },
    });
    expect(await failure(session.send(post(), call))).to.equal(fence);
    await session.send(get(), call);
    expect(cloud.requests.map(({ method }) => method)).to.deep.equal(['GET']);
  });

  it('logs the request id and counts the request, a 404 as routine', async () => {
    const requestId = 'req-9bbdee3b-5b2a-4158-9ff9-79d281b0dd97';
    const statuses = [400, 404];
    const cloud = await stubCloud(() => [
      statuses.shift(),
      neutron('X', `No. (Request-ID: ${requestId})`),
      { 'x-openstack-request-id': requestId },
    ]);
    const send = () => failure(cloud.session().send(post({ service: 'network', operation: 'counted' }), call));
    expect(await send()).to.include({ requestId, type: 'X', message: 'Neutron answered 400: No.' });
    await send();
    expect(cloud.logged.map((line) => [line.level, line.requestId])).to.deep.equal([
      [40, requestId],
      [20, requestId],
    ]);
    expect((await registry.metrics()).split('\n')).to.include.members([
      'capo_openstack_api_requests_total{request="counted"} 2',
      'capo_openstack_api_request_errors_total{request="counted"} 1',
      'capo_openstack_api_request_duration_seconds_count{request="counted"} 2',
      'capo_openstack_requests_total{service="network",operation="counted",status="404"} 1',
    ]);
  });
});

describe('secrets that a cloud echoes', () => {
  afterEach(closeAll);

  const json = (text) => JSON.stringify(text).slice(1, -1);
  const hex = (code, width) => code.toString(16).padStart(width, '0');
  const ESCAPES = {
    plain: (text) => text,
    json,
    'JSON twice': (text) => json(json(text)),
    'ASCII JSON': (text) => json(text).replace(/[^ -~]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
    'Python bytes': (text) =>
      [...Buffer.from(json(text))]
        .map((byte) => (byte > 126 ? `\\x${hex(byte, 2)}` : String.fromCharCode(byte)))
        .join(''),
    html: (text) => text.replace(/[&<>"']/g, (mark) => `&#x${hex(mark.charCodeAt(0), 2)};`),
    url: encodeURIComponent,
    form: (text) => new URLSearchParams({ _: text }).toString().slice(2),
  };

  it('reach no error or log: the password, the token and bootstrap data', async () => {
    const userData = Buffer.from('marker bootstrap\n'.repeat(4000)).toString('base64');
    const cloud = await stubCloud(({ headers, body }) => [
      400,
      { badRequest: { message: `${JSON.stringify(headers)} ${body} is too long` } },
    ]);
    const refused = await failure(
      cloud.session().send(post({ body: { user_data: userData }, secrets: [userData] }), call),
    );
    cloud.login = ({ body }) => [400, `<html><body>Cannot read ${body}</body></html>`];
    const rejected = await failure(cloud.session().identity(call));
    expect(refused.message).to.match(/\[redacted\].* is too long$/);
    expect(rejected.message).to.include('Cannot read');
    const seen = JSON.stringify([refused, refused.stack, rejected, rejected.stack, cloud.logged]);
    for (const piece of ['marker', PASSWORD.slice(0, 4), 'wörd', userData.slice(8, 20)])
      expect(seen).to.not.include(piece);
  });

  for (const [name, escape] of Object.entries(ESCAPES)) {
    it(`are removed whole when escaped as ${name}`, () => {
      const unit = fc.constantFrom(...'XYZn0189 \\"\'<>&%+/;#é日😀');
      const secret = fc.string({ unit, minLength: 4, maxLength: 40 }).map((text) => `Q${text}Q`);
      fc.assert(
        fc.property(secret, (text) => redact(`bad: (${escape(text)})`, [text]) === 'bad: ([redacted])'),
        { seed: 1, numRuns: 300 },
      );
    });
  }

  it('are removed when cut short, or in base64', () => {
    expect(redact('got "correct-hor..." and "...battery-staple"', ['correct-horse-battery-staple'])).to.equal(
      'got "[redacted]..." and "...[redacted]"',
    );
    expect(redact(`got ${btoa('correct-horse')}`, ['correct-horse'])).to.equal('got [redacted]');
  });

  it('include a token that is no longer known', () => {
    expect(redact(`token gAAAAABn${'x_-Y'.repeat(30)} refused`, [])).to.equal('token [redacted] refused');
  });

  it('leave a message that is short and on one line', () => {
    expect(redact(`a\n\u001b[2Jb${'c'.repeat(100_000)} end`, ['']))
      .to.match(/^a \[2Jbc+ … c+ end$/)
      .and.have.length.below(600);
  });
});
