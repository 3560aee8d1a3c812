// Ways in which clouds differ from the one that a controller was written on.

import { randomBytes } from 'node:crypto';
import { connect } from 'node:net';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { rateLimit, refuse } from '#hack/proxy/faults.js';
import { addressOf, expectHostShown, listenersOf, tagsOf } from '../../support/inspect.js';
import { scratchFile } from '../../support/managers.js';
import { cluster, credentials, identityRef, machine, secret } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import {
  applyCrowd,
  BALANCED,
  CLUSTER,
  CONTROL_PLANE,
  crowdProvisioned,
  FROM_VOLUME,
  heldUp,
  localServer,
  MACHINE,
  warnings,
} from './steps.js';

const row = (t, table, name) => t.cloud.state[table].where({ name })[0];

scenario(
  'with Nova at 2.42, a server is created without tags and gets them once ACTIVE',
  { cloud: { maxMicroversion: 42 } },
  async (t) => {
    await t.cluster({}, { labels: { team: 'web' } });
    await t.machine('m');
    await t.condition(MACHINE, 'm', 'TagsSynced');
    expect(row(t, 'servers', 'm').tags).to.eql(['team=web']);
    expect(t.serverCreates()[0]).not.to.have.property('tags');
    expect(t.requests({ method: 'PUT', path: /\/tags\// }).filter(({ status }) => status >= 400)).to.eql([]);
  },
);

story(
  'a Neutron without tags, port security or trunks',
  { cloud: { absentExtensions: ['standard-attr-tag', 'port-security', 'trunk', 'trunk-details'] } },
  (step) => {
    step('is sent nothing that it lacks, and the missing tags are reported', async (t) => {
      await t.cluster({}, { labels: { team: 'web' } });
      await t.machine('m');
      await heldUp(t, MACHINE, 'm', 'TagsOmitted', ['Neutron has no tags'], 'TagsSynced');
      await t.condition(MACHINE, 'm', 'Ready');
      expect((await t.server('m')).tags).to.eql(['team=web']);
    });

    step('has a trunk or port security reported where they are asked for', async (t) => {
      await t.apply(machine('trunk', { trunk: true }), machine('open', { ports: [{ enablePortSecurity: false }] }));
      await heldUp(t, MACHINE, 'trunk', 'NotSupported', ['trunk extension']);
      await heldUp(t, MACHINE, 'open', 'NotSupported', ['enablePortSecurity']);
      expect(t.requests({ method: 'POST', path: '/ports' })).to.have.length(1);
    });

    step('lets the cluster be deleted, and has refused no write', async (t) => {
      await t.delete('Cluster', 'demo');
      expect(t.cloud.resources(t.namespace)).to.eql([]);
      const refused = t.requests().filter(({ method, status }) => method !== 'GET' && status >= 400);
      expect(refused.map(({ path }) => path)).to.eql([]);
    });
  },
);

scenario(
  'a Neutron that takes tags of 60 characters gets shortened ones, and that is reported',
  { cloud: { neutronTagLength: 60 } },
  async (t) => {
    const { status } = await t.cluster({}, { labels: { long: 'v'.repeat(63), team: 'web' } });
    await t.condition(CLUSTER, 'demo', 'TagsSynced', 'True', /shortened.*: long$/);
    const [long, team] = tagsOf(await t.one('networks', { id: status.network.id }));
    expect([long.length, team]).to.eql([60, 'team=web']);
    expect(await warnings(t)).to.eql([]);
  },
);

scenario(
  'where OVN is the only provider, a load balancer works by default',
  { cloud: { loadBalancerProviders: ['ovn'] } },
  async (t) => {
    await t.cluster(BALANCED);
    await t.machine('m', {}, CONTROL_PLANE);
    const { pool, members } = (await listenersOf(t))[6443];
    expect(pool.lb_algorithm).to.equal('SOURCE_IP_PORT');
    expect(members).to.have.length(1);
    expect(await warnings(t)).to.eql([]);
  },
);

story('a catalogue without Octavia and Cinder', { cloud: { absentServices: ['load-balancer', 'volume'] } }, (step) => {
  step('goes unnoticed by a cluster that needs neither', async (t) => {
    await t.cluster();
    await t.machine('m', {}, CONTROL_PLANE);
    expect(await warnings(t)).to.eql([]);
  });

  step('is named to those that need them, which can still be deleted', async (t) => {
    await t.apply(cluster(BALANCED, { name: 'balanced' }), machine('disk', FROM_VOLUME));
    await heldUp(t, CLUSTER, 'balanced', 'ServiceMissing', ['Octavia']);
    await heldUp(t, MACHINE, 'disk', 'ServiceMissing', ['Cinder']);
    await Promise.all(['demo', 'balanced'].map((name) => t.delete('Cluster', name)));
    expect(await t.snapshot()).to.eql([]);
  });
});

story(
  'a cloud behind HTTPS_PROXY, with a CA that the system trusts',
  { cloud: { tls: true }, manager: false },
  (step) => {
    const tunnels = new Set();

    step('is trusted when cacert is absent or blank', async (t) => {
      const { server, host } = await localServer(t);
      server.on('connect', ({ url }, socket) => {
        tunnels.add(url);
        const onward = connect(Number(new URL(t.cloud.authUrl).port), '127.0.0.1');
        for (const end of [socket, onward]) end.on('error', () => end.destroy());
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(onward).pipe(socket);
      });
      const env = { HTTPS_PROXY: `http://${host}`, NO_PROXY: new URL(t.plane.url).host };
      await t.startManager({ env: { ...env, NODE_EXTRA_CA_CERTS: scratchFile(t, t.cloud.caCert) } });

      for (const [name, cacert] of Object.entries({ absent: undefined, blank: '\n' })) {
        await t.apply(credentials({ entry: t.api.account.entry, cacert }, { name }));
        await t.cluster({ identityRef: { ...identityRef, name } }, { name });
      }
      expect(await t.owned('networks')).to.have.length(2);
    });

    step('was reached through the proxy, and Kubernetes, which NO_PROXY names, was not', (t) => {
      expect([...tunnels]).to.eql([new URL(t.cloud.authUrl).host]);
    });
  },
);

scenario('under rate limits everything converges, and Retry-After is honoured', { cloud: {} }, async (t) => {
  const { traffic } = t.cloud;
  const delayed = [{ path: '/auth/tokens' }, { method: 'POST', path: '/networks' }];
  for (const match of delayed) traffic.intercept(match, refuse(429, { retryAfter: 2 }), { times: 1 });
  traffic.intercept({ service: 'identity' }, rateLimit(60, 60_000));
  traffic.intercept(({ service }) => service !== 'identity', rateLimit(20));
  // They wait for the cluster, and so all start together.
  await applyCrowd(t, 25);
  await t.cluster();
  await crowdProvisioned(t, 25);

  for (const match of delayed) {
    const [refused, repeated] = traffic.find(match);
    expect(repeated.at - refused.at).to.be.at.least(1900);
  }
  expect(await t.owned('ports', { device_id: '' })).to.eql([]);
});

scenario('links to another host and scheme give only their query', { cloud: { pageSize: 2 } }, async (t) => {
  const { server, host } = await localServer(t);
  let visits = 0;
  server.on('connection', () => visits++);
  t.cloud.settings.linkOrigin = `https://${host}`;
  await t.cluster(BALANCED);
  await applyCrowd(t, 5);
  await crowdProvisioned(t, 5);
  const pages = t.requests().filter(({ query }) => query.has('marker'));
  expect(pages.map(({ path }) => path)).to.include('/servers/detail');
  expect(visits).to.equal(0);
});

story('a machine', { cloud: { volumeZones: ['nova'] } }, (step) => {
  step("does not pass Nova's zone on to Cinder unless it is asked to", async (t) => {
    await t.kubelet();
    await t.cluster();
    const follows = { rootVolume: { sizeGiB: 20, availabilityZone: { from: 'Machine' } } };
    await t.apply(machine('follows', follows, { zone: 'az1' }));
    await t.machine('m', FROM_VOLUME, { zone: 'az1' });
    await heldUp(t, MACHINE, 'follows', 'ReferenceNotFound', ['volume availability zone "az1"', '"nova"']);
    expect((await t.one('volumes')).availability_zone).to.equal('nova');
  });

  step('with dots in its name is matched with its Node, and has its addresses', async (t) => {
    const name = 'm.example.com';
    const { status } = await t.machine(name);
    expect(row(t, 'servers', name).hostname).to.equal('m-example-com');
    expect(status.addresses).to.eql([
      { type: 'InternalIP', address: addressOf(await t.one('ports', { device_id: status.instanceID })) },
      { type: 'InternalDNS', address: name },
    ]);
    await t.eventually(() => expectHostShown(t, name));
  });

  step('boots from 60 KB of cloud-config, compressed', async (t) => {
    const value = `#cloud-config\n#${randomBytes(30_000).toString('hex')}`;
    await t.apply(secret('large', { value, format: 'cloud-config' }));
    await t.machine('large', {}, { bootstrap: 'large' });
    expect(gunzipSync(Buffer.from(row(t, 'servers', 'large').user_data, 'base64')).toString()).to.equal(value);
  });

  step('with 60 KB of Ignition gives the size and the limit, and creates nothing', async (t) => {
    const before = await t.snapshot();
    await t.apply(secret('ignition', { value: '{}'.padEnd(60_000), format: 'ignition' }));
    await t.apply(machine('ignition', FROM_VOLUME, { bootstrap: 'ignition' }));
    await heldUp(t, MACHINE, 'ignition', 'InvalidBootstrapData', ['60000 bytes', '49149']);
    expect(await t.snapshot()).to.eql(before);
  });
});

describe('an endpoint that another controller fills in later', () => {
  for (const kind of [CLUSTER, 'Cluster']) {
    scenario(`on the ${kind} is accepted, with no load balancer or floating IP`, async (t) => {
      const controlPlaneEndpoint = { host: 'api.example.invalid', port: 443 };
      await t.apply(cluster({ apiServer: { enableFloatingIP: false } }));
      await heldUp(t, CLUSTER, 'demo', 'WaitingForEndpoint', ['controlPlaneEndpoint']);
      await t.patch(kind, 'demo', { spec: { controlPlaneEndpoint } });
      await t.machine('m');
      expect((await t.get('Cluster', 'demo')).spec.controlPlaneEndpoint).to.eql(controlPlaneEndpoint);
      expect([...(await t.owned('loadBalancers')), ...(await t.owned('floatingIPs'))]).to.eql([]);
    });
  }
});
