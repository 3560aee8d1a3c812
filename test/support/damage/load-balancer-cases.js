import { CLUSTER, disabling, failing, MACHINE, untagging } from './project.js';

const ENDPOINT = [...CLUSTER, 'APIEndpointReady'];
const INGRESS = [...MACHINE, 'APIServerIngressReady'];

/** Whether the API's port leads to the machine again, with a health check. */
async function leadsToMachine(c) {
  const { listener, pool, monitor, members } = await c.parts();
  const isActive = (part) => part?.provisioning_status === 'ACTIVE';
  return [listener, pool, monitor, members[0]].every(isActive) && members[0].address === c.port.fixed_ips[0].ip_address;
}

const deleting = (type) => ({
  onLab: true,
  harm: (c) => c.remove(type, c.ids[type]),
  repaired: async (c) => (await leadsToMachine(c)) && !JSON.stringify(await c.parts()).includes(c.ids[type]),
});

const replacing = (table, type) => ({ harm: (c) => c.force(table, c.ids[type], 'ERROR'), repaired: leadsToMachine });

export const LOAD_BALANCER_CASES = {
  loadBalancers: {
    deleted: [
      {
        harm: (c) => c.remove('loadbalancer', c.ids.loadbalancer, '?cascade=true'),
        named: ENDPOINT,
        about: (c) => [c.ids.loadbalancer, 'deleted'],
      },
    ],
    detached: 'its address cannot be changed',
    edited: [untagging('loadbalancer')],
    disabled: [disabling('loadbalancer', ENDPOINT, { onLab: true })],
    'in ERROR': [failing('loadBalancers', 'loadbalancer', ENDPOINT)],
  },

  listeners: {
    deleted: [deleting('listener')],
    detached: 'it cannot leave its load balancer',
    edited: [
      {
        what: 'other allowed CIDRs',
        harm: (c) => c.set('listener', c.ids.listener, { allowed_cidrs: ['192.0.2.0/24'] }),
        repaired: async (c) => !(await c.parts()).listener.allowed_cidrs?.length,
      },
      {
        what: 'another name',
        harm: (c) => c.set('listener', c.ids.listener, { name: 'api' }),
        repaired: async (c) => (await c.parts()).listener.name.endsWith('-kubeapi-6443'),
      },
    ],
    disabled: [disabling('listener', ENDPOINT)],
    'in ERROR': [replacing('listeners', 'listener')],
  },

  pools: {
    deleted: [deleting('pool')],
    detached: [
      {
        onLab: true,
        // OVN's provider fails on this request, and leaves the load balancer PENDING_UPDATE.
        needsAmphora: true,
        harm: (c) => c.set('listener', c.ids.listener, { default_pool_id: null }),
        repaired: async (c) => (await c.parts()).pool?.id === c.ids.pool,
      },
    ],
    edited: [untagging('pool')],
    disabled: [disabling('pool', ENDPOINT)],
    'in ERROR': [replacing('pools', 'pool')],
  },

  monitors: {
    deleted: [deleting('healthmonitor')],
    detached: 'it cannot leave its pool',
    edited: [
      {
        harm: (c) => c.set('healthmonitor', c.ids.healthmonitor, { delay: 600 }),
        repaired: async (c) => (await c.parts()).monitor.delay === 10,
      },
    ],
    disabled: [disabling('healthmonitor', [...CLUSTER, 'LoadBalancerSynced'])],
    'in ERROR': [replacing('monitors', 'healthmonitor')],
  },

  members: {
    deleted: [deleting('member')],
    detached: 'it cannot leave its pool',
    edited: [
      {
        what: 'the weight 0',
        harm: (c) => c.set('member', c.ids.member, { weight: 0 }),
        mend: (c) => c.set('member', c.ids.member, { weight: 1 }),
        named: INGRESS,
        about: (c) => ['--weight 1', c.ids.member],
      },
    ],
    disabled: [
      disabling('member', INGRESS, { onLab: true }),
      disabling('member', ENDPOINT, { what: 'the last one', about: (c) => [c.ids.loadbalancer, 'no member'] }),
    ],
    'in ERROR': [replacing('members', 'member')],
  },
};
