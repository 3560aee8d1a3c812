// What the engine needs to know about each kind of cloud resource.
import type { Volume } from '../openstack/cinder.js';
import type { OpenStack } from '../openstack/client.js';
import type { Collection, Described } from '../openstack/collection.js';
import { PORT_FIELDS } from '../openstack/neutron.js';
import type { NewServer, Server, ServerGroup } from '../openstack/nova.js';
import type { LoadBalancer } from '../openstack/octavia.js';
import type { Call, Query } from '../openstack/session.js';
import { batchedReads } from './batch.js';
import { formatMark, MARK_KEY, parseMark, withMark, type Mark } from './mark.js';

export interface CloudResource {
  id: string;
  name: string;
  created_at?: string;
}

export interface Kind<R extends CloudResource, Body = never> {
  /** The first part of its slots. Stored in marks, so never renamed. */
  name: string;
  /** For messages. */
  noun: string;
  /** All that the project has. */
  list(call: Call): Promise<R[]>;
  get(id: string, call: Call): Promise<R | undefined>;
  create: (body: Body, mark: Mark, call: Call) => Promise<R>;
  /** Returns nothing when it is gone, or else what is now known to have changed about it. */
  remove(resource: R, call: Call): Promise<Partial<R> | undefined>;
  markOf(resource: R): Mark | undefined;
  /** Marks a resource that we take over, or unmarks one that we leave behind. */
  setMark?(resource: R, mark: Mark | undefined, call: Call): Promise<unknown>;
  /** It changes by itself, so what we saw a moment ago is not to be trusted. */
  isChanging?(resource: R): boolean;
  /** The cloud knows the id and nothing else, not even the mark. */
  isStub?(resource: R): boolean;
}

export type DescribedBody = { description?: string } & Record<string, unknown>;

/** A kind whose tags can only be replaced as a whole. */
export interface TaggedKind<R extends Described> extends Kind<R, DescribedBody> {
  setTags(id: string, tags: string[], call: Call): Promise<unknown>;
}

function describedKind<R extends Described>(
  name: string,
  noun: string,
  api: Collection<R> & Pick<TaggedKind<R>, 'setTags'>,
  query: Query,
): TaggedKind<R> {
  return {
    name,
    noun,
    list: (call) => api.list(query, call),
    get: (id, call) => api.get(id, call),
    create: (body, mark, call) => api.create({ ...body, description: withMark(body.description ?? '', mark) }, call),
    remove: ({ id }, call) => api.remove(id, call).then(() => undefined),
    markOf: ({ description }) => parseMark(description),
    setMark: ({ id, description }, mark, call) => api.update(id, { description: withMark(description, mark) }, call),
    setTags: (id, tags, call) => api.setTags(id, tags, call),
  };
}

function markInMetadata(api: OpenStack['nova']['servers'] | OpenStack['cinder']['volumes']) {
  return {
    markOf: ({ metadata }: Server | Volume) => parseMark(metadata[MARK_KEY]),
    setMark: ({ id }: Server | Volume, mark: Mark | undefined, call: Call) =>
      mark ? api.mergeMetadata(id, { [MARK_KEY]: formatMark(mark) }, call) : api.removeMetadata(id, MARK_KEY, call),
  };
}

export const isPending = ({ provisioning_status }: { provisioning_status: string }) =>
  provisioning_status.startsWith('PENDING');

function loadBalancerKind({ octavia: { loadBalancers } }: OpenStack, query: Query): TaggedKind<LoadBalancer> {
  const setTags = (id: string, tags: string[], call: Call) => loadBalancers.update(id, { tags }, call);
  const unlessDeleted = (found?: LoadBalancer) => (found?.provisioning_status === 'DELETED' ? undefined : found);
  return {
    ...describedKind('loadbalancer', 'load balancer', { ...loadBalancers, setTags }, query),
    get: async (id, call) => unlessDeleted(await loadBalancers.get(id, call)),
    async remove(balancer, call) {
      if (isPending(balancer)) return {};
      await loadBalancers.remove(balancer.id, call, { cascade: true });
      return { provisioning_status: 'PENDING_DELETE' };
    },
    isChanging: (balancer) => balancer.provisioning_status !== 'ACTIVE',
  };
}

function serverKind({ nova: { servers } }: OpenStack): Kind<Server, NewServer> {
  return {
    name: 'server',
    noun: 'server',
    list: async (call) => (await servers.list({}, call)).items,
    get: (id, call) => servers.get(id, call),
    create: ({ server, ...rest }, mark, call) =>
      servers.create(
        { ...rest, server: { ...server, metadata: { ...server.metadata, [MARK_KEY]: formatMark(mark) } } },
        call,
      ),
    async remove({ id, status, task }, call) {
      if (status === 'SOFT_DELETED') return undefined;
      if (task.endsWith('deleting')) return {};
      return (await servers.remove(id, call)) ? { task: 'deleting' } : undefined;
    },
    ...markInMetadata(servers),
    isChanging: ({ status }) => status === 'UNKNOWN',
    isStub: ({ status, metadata }) => status === 'UNKNOWN' && !(MARK_KEY in metadata),
  };
}

type VolumeBody = { metadata: Record<string, string> } & Record<string, unknown>;
const BUSY_VOLUME = new Set(['creating', 'downloading', 'attaching', 'detaching', 'reserved', 'deleting']);

function volumeKind({ cinder: { volumes } }: OpenStack): Kind<Volume, VolumeBody> {
  return {
    name: 'volume',
    noun: 'volume',
    list: (call) => volumes.list({}, call),
    get: (id, call) => volumes.get(id, call),
    create: (body, mark, call) =>
      volumes.create({ ...body, metadata: { ...body.metadata, [MARK_KEY]: formatMark(mark) } }, call),
    async remove({ id }, call) {
      // Nova deletes the volumes of a server by itself, so what we last saw says little.
      const volume = await volumes.get(id, call);
      if (!volume) return undefined;
      if (BUSY_VOLUME.has(volume.status)) return volume;
      await volumes.remove(id, call);
      return { status: 'deleting' };
    },
    ...markInMetadata(volumes),
    isChanging: ({ status }) => BUSY_VOLUME.has(status) || status.startsWith('error'),
  };
}

function serverGroupKind({ nova: { serverGroups } }: OpenStack): Kind<ServerGroup, { name: string; policy: string }> {
  return {
    name: 'servergroup',
    noun: 'server group',
    list: (call) => serverGroups.list({}, call),
    get: (id, call) => serverGroups.get(id, call),
    create: ({ name, policy }, mark, call) =>
      serverGroups.create({ name: withMark(name, mark), policies: [policy] }, call),
    remove: ({ id }, call) => serverGroups.remove(id, call).then(() => undefined),
    markOf: ({ name }) => parseMark(name),
  };
}

export function kindsOf(api: OpenStack, projectId: string) {
  // An administrator's lists would otherwise hold every project's resources.
  const own = { project_id: projectId };
  const { neutron } = api;
  const portQuery = { ...own, fields: PORT_FIELDS };
  return {
    server: serverKind(api),
    volume: volumeKind(api),
    serverGroup: serverGroupKind(api),
    loadBalancer: loadBalancerKind(api, own),
    network: describedKind('network', 'network', neutron.networks, own),
    subnet: describedKind('subnet', 'subnet', neutron.subnets, own),
    router: describedKind('router', 'router', neutron.routers, own),
    securityGroup: describedKind('securitygroup', 'security group', neutron.securityGroups, own),
    port: { ...describedKind('port', 'port', neutron.ports, portQuery), get: batchedReads(neutron.ports, portQuery) },
    trunk: describedKind('trunk', 'trunk', neutron.trunks, own),
    floatingIp: describedKind('floatingip', 'floating IP', neutron.floatingIps, own),
  };
}
