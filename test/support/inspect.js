// Readings of the cloud and the objects that several tests take.

import { expect } from 'chai';
import { MARK_PREFIX } from '#api/mark.js';

export const HOST_LABELS = ['topology.openstack.org/host-id', 'node.cluster.x-k8s.io/host-id'];

const isUsers = (text) => !text.startsWith(MARK_PREFIX);

/** Without the controller's own bookkeeping, and sorted. */
export const tagsOf = ({ tags }) => tags.filter(isUsers).sort();

export const metadataOf = ({ metadata }) =>
  Object.fromEntries(Object.entries(metadata).filter(([key]) => isUsers(key)));

export const addressOf = (port) => port.fixed_ips[0].ip_address;

/** The name that CAPO gives a cluster's network, subnet and router. */
export const networkName = (t) => `k8s-clusterapi-cluster-${t.namespace}-demo`;

/** The managed security group `controlplane`, `worker` or `bastion`. */
export const managedGroup = (t, role) =>
  t.one('securityGroups', { name: `k8s-cluster-${t.namespace}-demo-secgroup-${role}` });

/** The listeners of the project's one load balancer by port, each with its `pool`, `monitor` and `members`. */
export async function listenersOf(t) {
  const get = async (path, key) => (await t.api.get('load-balancer', `/lbaas/${path}`))[key];
  const byPort = {};
  for (const { id } of (await t.one('loadBalancers')).listeners) {
    const listener = await get(`listeners/${id}`, 'listener');
    const pool = await get(`pools/${listener.default_pool_id}`, 'pool');
    const monitor = await get(`healthmonitors/${pool.healthmonitor_id}`, 'healthmonitor');
    byPort[listener.protocol_port] = {
      ...listener,
      pool,
      monitor,
      members: await get(`pools/${pool.id}/members`, 'members'),
    };
  }
  return byPort;
}

/** Checks that every place that shows a machine's host shows Nova's hostId, and gives it. */
export async function expectHostShown(t, name) {
  const { hostId } = await t.server(name);
  expect(hostId).to.match(/^[\da-f]{56}$/);
  const labels = Object.fromEntries(HOST_LABELS.map((key) => [key, hostId]));
  const [infrastructure, machine] = await Promise.all([t.get('OpenStackMachine', name), t.get('Machine', name)]);
  expect(infrastructure.status.hostID, 'status.hostID').to.equal(hostId);
  expect(infrastructure.metadata.labels, 'OpenStackMachine labels').to.include(labels);
  expect(machine.metadata.labels, 'Machine labels').to.include(labels);
  const assigned = machine.status.conditions.find(({ type }) => type === 'HostAssigned');
  expect(assigned, 'HostAssigned').to.include({ status: 'True', message: hostId });
  expect((await t.node(name))?.metadata.labels ?? {}, 'Node labels').to.include(labels);
  return hostId;
}

/** Waits for exactly `count` Machines, all in `phase`, and gives their names. */
export function machinesIn(t, phase, count) {
  return t.eventually(async () => {
    const machines = await t.list('Machine');
    expect(machines.map(({ status }) => status?.phase)).to.eql(Array(count).fill(phase));
    return machines.map(({ metadata }) => metadata.name);
  });
}

/** Sixty labels, with each kind that Nova cannot take as it is. */
export function awkwardLabels() {
  const labels = { 'example.com/long': 'v'.repeat(63), empty: '', Env: 'prod', env: 'prod' };
  for (let index = 0; index < 56; index++) labels[`example.com/key-${index}`] = `value-${index}`;
  return labels;
}

/** A line for each rule of a managed group, with groups by the last word of their names. */
export async function rulesOf(t, role) {
  const names = new Map((await t.owned('securityGroups')).map(({ id, name }) => [id, name.split('-').pop()]));
  return (await managedGroup(t, role)).security_group_rules.map((rule) => {
    const ports = rule.port_range_min === null ? 'all' : `${rule.port_range_min}-${rule.port_range_max}`;
    const remote = names.get(rule.remote_group_id) ?? rule.remote_ip_prefix ?? 'anywhere';
    return [rule.direction, rule.ethertype, rule.protocol ?? 'any', ports, remote].join(' ');
  });
}
