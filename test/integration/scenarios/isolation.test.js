// A cloud that misbehaves harms its own clusters alone.

import { Readable } from 'node:stream';
import { expect } from 'chai';
import { hang, reply } from '#hack/proxy/faults.js';
import { simulatedProject } from '../../support/clouds.js';
import { cluster, credentials, identityRef, machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import { CLUSTER, heldUp, INTERNAL_API, MACHINE } from './steps.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const ONE_WORKER = ['--openstackcluster-concurrency=1', '--openstackmachine-concurrency=1'];

function* forever(chunk) {
  for (;;) yield chunk;
}

const BAD_REPLIES = {
  'an endless reply': {
    fault: () => ({ status: 200, headers: JSON_TYPE, body: Readable.from(forever(Buffer.alloc(65_536, ' '))) }),
    words: ['Glance', 'limit'],
  },
  'a paging loop': {
    fault: reply({
      status: 200,
      body: { images: [{ id: '1', name: 'a', status: 'active' }], next: '/v2/images?marker=1' },
    }),
    words: ['Glance', 'page'],
  },
  "a proxy's HTML error page": {
    fault: reply({ status: 502, headers: { 'content-type': 'text/html' }, body: '<html><h1>Bad Gateway</h1></html>' }),
    words: ['Glance answered 502: Bad Gateway;'],
  },
};

story('beside a cloud that misbehaves', { manager: { args: [...ONE_WORKER, '--cloud-timeout=1h'] } }, (step) => {
  const ON_BAD_CLOUD = { ...INTERNAL_API, identityRef: { ...identityRef, name: 'bad' } };
  let bad;

  step('a cluster and its machine come up while every worker of the other waits for an answer', async (t) => {
    bad = await simulatedProject(t.namespace, {});
    t.defer(bad.release);
    await t.apply(credentials(bad.api.account, { name: 'bad' }));
    await t.cluster(ON_BAD_CLOUD, { name: 'bad' });
    const { caught } = bad.cloud.traffic.intercept({}, hang());
    await t.apply(cluster(ON_BAD_CLOUD, { name: 'hung' }), machine('hung', {}, { cluster: 'bad' }));
    await t.eventually(() => expect(caught.map(({ path }) => path)).to.include.members(['/networks', '/images']));

    await t.cluster();
    await t.machine('m');
    expect(caught.filter(({ status }) => status !== undefined)).to.eql([]);
  });

  step("the other's requests time out, and it recovers by itself", async (t) => {
    await t.manager.stop();
    await t.startManager({ args: ['--cloud-timeout=3s'] });
    await heldUp(t, CLUSTER, 'hung', 'OpenStackError', ['no answer within 3 s']);
    bad.cloud.traffic.heal();
    await t.provisioned(CLUSTER, 'hung');
    await t.provisioned(MACHINE, 'hung');
  });

  for (const [index, [what, { fault, words }]] of Object.entries(BAD_REPLIES).entries()) {
    step(`${what} is reported there, and a machine boots here`, async (t) => {
      const image = { filter: { name: bad.cloud.addImage({ name: `image-${index}` }).name } };
      const rule = bad.cloud.traffic.intercept({ service: 'image' }, fault);
      await t.apply(machine(`bad-${index}`, { image }, { cluster: 'bad' }));
      await Promise.all([heldUp(t, MACHINE, `bad-${index}`, 'OpenStackError', words), t.machine(`good-${index}`)]);
      await t.delete('Machine', `bad-${index}`);
      rule.remove();
    });
  }

  step("a proxy's 404 page is not taken for a server that is gone", async (t) => {
    const page = reply({ status: 404, headers: { 'content-type': 'text/html' }, body: '<h1>Not Found</h1>' });
    bad.cloud.traffic.intercept({ service: 'compute' }, page);
    await t.remove('Machine', 'hung');
    await heldUp(t, MACHINE, 'hung', 'OpenStackError', ['404', 'proxy']);
    bad.cloud.traffic.heal();
    await t.gone(MACHINE, 'hung');
    expect([...bad.cloud.state.servers.all()]).to.eql([]);
  });
});
