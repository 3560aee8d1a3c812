import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { webhookResponder } from '#runtime/webhook.js';

describe('large webhook reviews', () => {
  it('take turns by namespace, small ones wait for none of them, and abandoned ones are dropped', async () => {
    const answered = [];
    const respond = webhookResponder({ '/check': ({ request }) => answered.push(request.uid) });
    const large = 'x'.repeat(100_000);
    const reviews = [
      ...Array.from({ length: 6 }, () => ({ uid: 'busy', namespace: 'busy', large })),
      { uid: 'conversion', objects: [{ metadata: { namespace: 'quiet' } }], large },
      { uid: 'small', namespace: 'busy' },
    ];
    const requests = reviews.map((request) =>
      Object.assign(Readable.from([Buffer.from(JSON.stringify({ request }))]), {
        method: 'POST',
        headers: {},
        socket: new EventEmitter(),
      }),
    );
    const replies = Promise.all(requests.map((request) => respond(request, '/check')));
    await nextTurn();
    requests[5].socket.emit('close');
    await replies;
    expect(answered.slice(0, 2)).to.have.members(['busy', 'small']);
    expect(answered.slice(2)).to.eql(['busy', 'conversion', 'busy', 'busy', 'busy']);
  });
});
