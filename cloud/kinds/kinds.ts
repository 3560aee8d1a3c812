// How each kind of cloud resource is listed, created, marked and deleted.
import type { Volume } from '../../openstack/cinder.js';
import type { OpenStack } from '../../openstack/client.js';
import type { Collection, Described } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import { isRouterInterface, PORT_FIELDS, type Port, type Router, type SecurityGroup } from '../../openstack/neutron.js';
import type { Server, ServerGroup } from '../../openstack/nova.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import type { Call, Query } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { RecentSet } from '../../runtime/recent.js';
import { batchedReads } from '../cache/batch.js';
import type { ServerKind } from '../cache/server-cache.js';
import { describe, explainRefusal, portBlockers } from '../blockers.js';
import { formatMark, MARK_KEY, parseMark, withMark } from '../ownership/mark.js';
import { UserError } from '../user-error.js';
import { removePort } from './ports.js';
import { originOf, removeVolume, VOLUME_ID_KEY } from './volumes.js';
import type { CloudResource, Kind, Mark } from '../resource-kind.js';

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

function neutronKind<R extends Described>(
  ...[name, noun, api, query]: Parameters<typeof describedKind<R>>
): TaggedKind<R> {
  const listByIds = (id: string[], call: Call) => api.list({ id, fields: query.fields }, call);
  return { ...describedKind(name, noun, api, query), listByIds };
}

/** `otherItems` are written with the mark. */
function markInMetadata(
  api: OpenStack['nova']['servers'] | OpenStack['cinder']['volumes'],
  otherItems?: (resource: CloudResource) => Record<string, string>,
) {
  return {
    markOf: ({ metadata }: Server | Volume) => parseMark(metadata[MARK_KEY]),
    setMark: (resource: Server | Volume, mark: Mark | undefined, call: Call) =>
      mark
        ? api.mergeMetadata(resource.id, { [MARK_KEY]: formatMark(mark), ...otherItems?.(resource) }, call)
        : api.removeMetadata(resource.id, MARK_KEY, call),
  };
}

export const isPending = ({ provisioning_status }: { provisioning_status: string }) =>
  provisioning_status.startsWith('PENDING');

export const isBeingDeleted = ({ task }: Server) => task.endsWith('deleting');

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

function portKind(api: OpenStack, query: Query): TaggedKind<Port> {
  const { ports } = api.neutron;
  return {
    ...neutronKind('port', 'port', ports, query),
    get: batchedReads(ports, query),
    remove: (port, call) => removePort(api, port, call),
  };
}

function routerKind(api: OpenStack, query: Query): TaggedKind<Router> {
  const { routers, ports } = api.neutron;
  return {
    ...neutronKind('router', 'router', routers, query),
    async remove(router, call) {
      await explainRefusal(routers.remove(router.id, call), describe('router', router), async () =>
        portBlockers(api, (await ports.list({ device_id: router.id }, call)).filter(isRouterInterface), call),
      );
      return undefined;
    },
  };
}

function securityGroupKind({ neutron }: OpenStack, query: Query): TaggedKind<SecurityGroup> {
  return {
    ...neutronKind('securitygroup', 'security group', neutron.securityGroups, query),
    async remove(group, call) {
      await explainRefusal(neutron.securityGroups.remove(group.id, call), describe('security group', group), async () =>
        (await neutron.ports.list({ security_groups: group.id }, call)).map((port) => ({
          what: describe('port', port),
          command: `openstack port unset --security-group ${group.id} ${port.id}`,
        })),
      );
      return undefined;
    },
  };
}

/** A delete stays under way for ever if its host dies. Nova ends it when asked again, once it knows the host is down. */
const REPEAT_DELETE_MS = 55_000;

function serverKind({ nova: { servers } }: OpenStack, clock: Clock): ServerKind {
  const deleted = new RecentSet(clock, { size: 10_000, forMs: REPEAT_DELETE_MS });
  return {
    name: 'server',
    noun: 'server',
    list: async (call) => (await servers.list({}, call)).items,
    search: (query, call) => servers.list(query, call),
    get: (id, call) => servers.get(id, call),
    create: ({ server, ...rest }, mark, call) =>
      servers.create(
        { ...rest, server: { ...server, metadata: { ...server.metadata, [MARK_KEY]: formatMark(mark) } } },
        call,
      ),
    async remove(server, call) {
      const { id, status } = server;
      if (status === 'SOFT_DELETED') return undefined;
      if (isBeingDeleted(server) && deleted.has(id)) return {};
      const exists = await servers.remove(id, call).catch((error: unknown) => {
        if (!(error instanceof OpenStackError) || !error.message.includes('is locked')) throw error;
        const advice = `if it may be deleted, run: openstack server unlock ${id}`;
        throw new UserError('ResourceInUse', `${describe('server', server)} is locked; ${advice}`);
      });
      if (!exists) return undefined;
      deleted.add(id);
      return isBeingDeleted(server) ? {} : { task: 'deleting' };
    },
    ...markInMetadata(servers),
    isChanging: ({ status }) => status === 'UNKNOWN',
    isStub: ({ status, metadata }) => status === 'UNKNOWN' && !(MARK_KEY in metadata),
  };
}

type VolumeBody = { metadata: Record<string, string> } & Record<string, unknown>;
const BUSY_VOLUME = new Set(['creating', 'downloading', 'attaching', 'detaching', 'reserved', 'deleting']);

function volumeKind(api: OpenStack): Kind<Volume, VolumeBody> {
  const { volumes } = api.cinder;
  return {
    name: 'volume',
    noun: 'volume',
    list: (call) => volumes.list({}, call),
    get: (id, call) => volumes.get(id, call),
    create: (body, mark, call) =>
      volumes.create({ ...body, metadata: { ...body.metadata, [MARK_KEY]: formatMark(mark) } }, call),
    remove: ({ id }, call) => removeVolume(api, id, call),
    ...markInMetadata(volumes, ({ id }) => ({ [VOLUME_ID_KEY]: id })),
    originOf,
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

export function kindsOf(api: OpenStack, projectId: string, clock: Clock) {
  // An administrator's lists would otherwise hold every project's resources.
  const own = { project_id: projectId };
  const { neutron } = api;
  return {
    server: serverKind(api, clock),
    volume: volumeKind(api),
    serverGroup: serverGroupKind(api),
    loadBalancer: loadBalancerKind(api, own),
    network: neutronKind('network', 'network', neutron.networks, own),
    subnet: neutronKind('subnet', 'subnet', neutron.subnets, own),
    router: routerKind(api, own),
    securityGroup: securityGroupKind(api, own),
    port: portKind(api, { ...own, fields: PORT_FIELDS }),
    trunk: neutronKind('trunk', 'trunk', neutron.trunks, own),
    floatingIp: neutronKind('floatingip', 'floating IP', neutron.floatingIps, own),
  };
}
