import { expect } from 'chai';
import { addressOf } from '../../support/inspect.js';
import { scenario } from '../../support/scenario.js';
import { addFloatingIP } from '../../support/seed.js';

const controlPlane = (t, name, spec) => t.machine(name, spec, { controlPlane: true });

const expectEndpoint = (t, host, port = 6443) =>
  t.eventually(async () => expect((await t.get('Cluster', 'demo')).spec.controlPlaneEndpoint).to.eql({ host, port }));

describe('the API endpoint', () => {
  scenario('is by default a new floating IP, which leads to a control plane machine', async (t) => {
    await t.cluster({ apiServer: { port: 8443 } });
    await expectEndpoint(t, (await t.one('floatingIPs')).floating_ip_address, 8443);
    await t.machine('worker');
    await controlPlane(t, 'cp');
    const port = await t.one('ports', { name: 'cp-0' });
    await t.eventually(async () => expect((await t.one('floatingIPs')).port_id).to.equal(port.id));
  });

  scenario("can be the user's floating IP, which outlives the cluster", async (t) => {
    const floatingIP = await addFloatingIP(t.api);
    const before = await t.snapshot();
    await t.cluster({ apiServer: { floatingIP } });
    await expectEndpoint(t, floatingIP);
    await controlPlane(t, 'cp');
    await t.eventually(async () => expect((await t.one('floatingIPs')).port_id).to.be.a('string'));
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });

  scenario('can be a fixed IP', async (t) => {
    await t.cluster({ apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } });
    await expectEndpoint(t, '10.6.0.10');
    expect(await t.owned('floatingIPs')).to.eql([]);
  });

  scenario("can be the user's own, which cannot change afterwards", async (t) => {
    await t.cluster({
      apiServer: { enableFloatingIP: false },
      controlPlaneEndpoint: { host: 'api.example.com', port: 443 },
    });
    await expectEndpoint(t, 'api.example.com', 443);
    expect(await t.owned('floatingIPs')).to.eql([]);
    const spec = { controlPlaneEndpoint: { host: 'other.example.com' } };
    expect(await t.refusal(t.patch('OpenStackCluster', 'demo', { spec }))).to.include('spec.controlPlaneEndpoint');
  });

  scenario('can be a managed VIP, with a floating IP, that every control plane port may use', async (t) => {
    const { status } = await t.cluster({ apiServer: { managedVIP: { enabled: true }, fixedIP: '10.6.0.10' } });
    const vip = await t.one('ports', { id: status.apiServerVIP.portID });
    expect(addressOf(vip)).to.equal('10.6.0.10');
    await Promise.all([
      controlPlane(t, 'cp-a'),
      controlPlane(t, 'cp-b', { ports: [{ allowedAddressPairs: [{ ipAddress: '10.244.0.0/16' }] }] }),
      t.machine('worker'),
    ]);
    const pairs = async (name) =>
      (await t.one('ports', { name })).allowed_address_pairs.map(({ ip_address }) => ip_address);
    expect(await pairs('cp-a-0')).to.eql(['10.6.0.10']);
    expect(await pairs('cp-b-0')).to.have.members(['10.6.0.10', '10.244.0.0/16']);
    expect(await pairs('worker-0')).to.eql([]);
    const address = await t.one('floatingIPs');
    expect(address.port_id).to.equal(vip.id);
    await expectEndpoint(t, address.floating_ip_address);

    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });

  scenario('can be a managed VIP on the internal network alone', async (t) => {
    const { status } = await t.cluster({ apiServer: { managedVIP: {}, enableFloatingIP: false } });
    await expectEndpoint(t, addressOf(await t.one('ports', { id: status.apiServerVIP.portID })));
    expect(await t.owned('floatingIPs')).to.eql([]);
  });
});
