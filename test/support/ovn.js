import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { addSubnet } from './seed.js';

const BALANCERS = '/lbaas/loadbalancers';

/** A listener with its pool and monitor, to be made in one call with a load balancer. */
export const wholeListener = (lb_algorithm, fields) => ({
  ...{ name: 'api', protocol: 'TCP', protocol_port: 6443 },
  default_pool: {
    ...{ name: 'api', protocol: 'TCP', lb_algorithm },
    healthmonitor: { type: 'TCP', delay: 10, timeout: 5, max_retries: 5 },
  },
  ...fields,
});

/** An OVN load balancer with one member, on a new /24 that leaves OVN only `source` to check its health from. */
export async function addCheckedBalancer(api, source) {
  const inSubnet = (host) => source.replace(/\d+$/, host);
  const [vip_address, address] = [100, 101, 102].map(inSubnet).filter((each) => each !== source);
  const network = await api.create('network', '/networks', 'network', { name: `checked-from-${source}` });
  const allocation_pools = [{ start: source, end: source }];
  const subnet = await addSubnet(api, network, inSubnet('0/24'), { enable_dhcp: false, allocation_pools });
  const backEnd = await api.create('network', '/ports', 'port', {
    network_id: network.id,
    fixed_ips: [{ ip_address: address }],
  });

  const fields = {
    provider: 'ovn',
    vip_subnet_id: subnet.id,
    vip_address,
    listeners: [wholeListener('SOURCE_IP_PORT')],
  };
  const balancer = await api.create('load-balancer', BALANCERS, 'loadbalancer', fields);
  const members = `/lbaas/pools/${balancer.pools[0].id}/members`;
  // Octavia refuses the member until the provider has made the rest.
  const { id } = await eventually(() =>
    api.create('load-balancer', members, 'member', { address, protocol_port: 6443 }),
  );
  await eventually(async () => {
    expect((await api.get('load-balancer', `${members}/${id}`)).member.provisioning_status).to.equal('ACTIVE');
  });
  const monitorPorts = () => api.list('network', `/ports?device_id=ovn-lb-hm-${subnet.id}`, 'ports');
  return { network, subnet, backEnd, balancer, members, monitorPorts };
}
