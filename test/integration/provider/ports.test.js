import { expect } from 'chai';
import { managedGroup, tagsOf } from '../../support/inspect.js';
import { story } from '../../support/scenario.js';
import { addNetwork, addSecurityGroup, addSubnet, REFERENCES } from '../../support/seed.js';

const port = (t, name) => t.one('ports', { name });

story("a machine's ports", { cloud: { deniedPolicies: [], absentExtensions: ['port-trusted-vif'] } }, (step) => {
  let network, subnet, shared, special, withCluster;

  step('take every setting of the spec', async (t) => {
    network = await addNetwork(t.api, 'storage', '10.1.0.0/24');
    subnet = await addSubnet(t.api, network, '10.2.0.0/24', { name: 'second' });
    shared = await addSecurityGroup(t.api, 'shared');
    special = await addSecurityGroup(t.api, 'special');
    await t.cluster();
    withCluster = await t.snapshot();

    const fast = {
      nameSuffix: 'fast',
      description: 'For the data plane',
      adminStateUp: false,
      macAddress: 'fa:16:3e:00:00:07',
      hostID: 'az1-host1',
      vnicType: 'direct',
      profile: { ovsHWOffload: true, trustedVF: true },
      propagateUplinkStatus: true,
      valueSpecs: [{ name: 'dns', key: 'dns_name', value: 'settings' }],
    };
    await t.machine('settings', { ports: [fast, { enablePortSecurity: false }] });
    const made = await port(t, 'settings-fast');
    expect(made.description).to.match(/^For the data plane/);
    expect(made).to.deep.include({
      admin_state_up: false,
      mac_address: 'fa:16:3e:00:00:07',
      'binding:vnic_type': 'direct',
      propagate_uplink_status: true,
      dns_name: 'settings',
    });
    // Only an administrator sees the binding, and Nova overwrites its host.
    const sent = t.requests({ method: 'POST', path: /\/ports$/ }).flatMap(({ body }) => body.ports ?? body.port);
    expect(sent.find(({ name }) => name === made.name)).to.deep.include({
      'binding:host_id': 'az1-host1',
      'binding:profile': { capabilities: ['switchdev'], trusted: true },
    });
    expect(await port(t, 'settings-1')).to.deep.include({ port_security_enabled: false, security_groups: [] });
  });

  for (const [index, [way, refer]] of Object.entries(REFERENCES).entries()) {
    step(`are attached in order, with networks, addresses and groups given by ${way}`, async (t) => {
      const ipAddress = `10.2.0.${50 + index}`;
      const second = {
        network: refer(network),
        fixedIPs: [{ subnet: refer(subnet), ipAddress }],
        securityGroups: [refer(special)],
      };
      await t.machine(way, { securityGroups: [refer(shared)], ports: [{}, second] });
      const ports = [await port(t, `${way}-0`), await port(t, `${way}-1`)];
      expect(t.serverCreates().find(({ name }) => name === way).networks).to.eql(ports.map(({ id }) => ({ port: id })));
      expect(ports[0].security_groups).to.have.members([(await managedGroup(t, 'worker')).id, shared.id]);
      expect(ports[1].security_groups).to.have.members([special.id, shared.id]);
      expect(ports[1]).to.deep.include({
        network_id: network.id,
        fixed_ips: [{ subnet_id: subnet.id, ip_address: ipAddress }],
      });
    });
  }

  step('are the parents of trunks, unless one says otherwise', async (t) => {
    await t.machine('trunked', { trunk: true, ports: [{}, { trunk: false }] });
    expect(await t.one('trunks')).to.include({ name: 'trunked-0', port_id: (await port(t, 'trunked-0')).id });
  });

  step('follow edits of their tags and address pairs', async (t) => {
    const first = {
      tags: ['one'],
      allowedAddressPairs: [{ ipAddress: '10.6.0.200', macAddress: 'fa:16:3e:00:00:08' }],
    };
    await t.machine('edited', { tags: ['all'], ports: [first] });
    const { id, mac_address, allowed_address_pairs } = await port(t, 'edited-0');
    expect(allowed_address_pairs).to.eql([{ ip_address: '10.6.0.200', mac_address: 'fa:16:3e:00:00:08' }]);
    await t.eventually(async () => expect(tagsOf(await port(t, 'edited-0'))).to.eql(['all', 'one']));

    await t.api.put('network', `/ports/${id}/tags/theirs`);
    const ports = [{ tags: ['two'], allowedAddressPairs: [{ ipAddress: '10.244.0.0/16' }] }];
    await t.patch('OpenStackMachine', 'edited', { spec: { ports } });
    await t.eventually(async () => {
      const edited = await t.one('ports', { id });
      expect(tagsOf(edited)).to.eql(['all', 'theirs', 'two']);
      expect(edited.allowed_address_pairs).to.eql([{ ip_address: '10.244.0.0/16', mac_address }]);
    });
  });

  step('are deleted with it, trunks and all', async (t) => {
    await Promise.all((await t.list('Machine')).map(({ metadata }) => t.delete('Machine', metadata.name)));
    expect(await t.snapshot()).to.eql(withCluster);
  });
});
