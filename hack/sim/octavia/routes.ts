import * as model from './model.js';
import { z } from 'zod';
import { accepted, created, noContent, ok, parse, type Call, type Routes } from '../call.js';
import { afterMarker, fieldFilters, page, project, select, tagFilter } from '../lists.js';
import { quotaRoute } from '../quotas.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Table } from '../table.js';
import { createLoadBalancer, deleteLoadBalancer, flavorId } from './balancers.js';
import type { Listener, LoadBalancer, Member, Monitor, Part, Pool } from './model.js';
import { addListener, addMember, addMonitor, addPool, allowedCIDRs, change, removePool } from './parts.js';

interface Kind<T extends Part> {
  name: string;
  title: string;
  table: (region: Region) => Table<T>;
  /** The links to other parts. */
  related: (region: Region, row: T) => object;
  create: (call: Call, parentId: string) => T;
  edit: (call: Call, balancer: LoadBalancer) => Partial<T>;
  remove?: (call: Call, row: T) => void;
}

const ids = (rows: { id: string }[]): object[] => rows.map(({ id }) => ({ id }));
const below = ({ id, loadbalancer_id }: Pool) => ({ loadbalancer_id, pool_id: id });
const balancerOf = ({ loadbalancer_id: id }: Part): object => ({ loadbalancers: [{ id }] });

// Unlike the other services, Octavia admits that another project's resource exists.
function find<T extends Part>(call: Call, kind: Kind<T>, id: string): T {
  const row = kind.table(call.region).get(id) ?? fail(404, `${kind.title} ${id} not found.`);
  if (call.admin || row.project_id === call.projectId) return row;
  return fail(403, 'Policy does not allow this request to be performed.');
}

function removeLater(call: Call, row: Part, finish: () => void): void {
  change(call, row, () => Object.assign(row, { provisioning_status: 'PENDING_DELETE' }), finish);
}

const loadBalancers: Kind<LoadBalancer> = {
  name: 'loadbalancer',
  title: 'Load Balancer',
  table: (region) => region.loadBalancers,
  related: (region, { id }) => ({
    listeners: ids(region.listeners.by('loadbalancer_id', id)),
    pools: ids(region.pools.by('loadbalancer_id', id)),
  }),
  create: (call) => createLoadBalancer(call, parse(model.loadBalancerInput, call.body, 'loadbalancer')),
  edit: (call) => parse(model.loadBalancerEdit, call.body, 'loadbalancer'),
  remove: deleteLoadBalancer,
};

const listeners: Kind<Listener> = {
  name: 'listener',
  title: 'Listener',
  table: (region) => region.listeners,
  related: (_region, listener) => balancerOf(listener),
  create(call) {
    const schema = model.listenerInput.extend({ loadbalancer_id: z.guid() });
    const input = parse(schema, call.body, 'listener');
    const parent = find(call, loadBalancers, input.loadbalancer_id);
    return change(call, parent, (balancer) => addListener(call, balancer, input));
  },
  edit(call, balancer) {
    const input = parse(model.listenerEdit, call.body, 'listener');
    return 'allowed_cidrs' in input ? { ...input, allowed_cidrs: allowedCIDRs(balancer, input.allowed_cidrs) } : input;
  },
};

const pools: Kind<Pool> = {
  name: 'pool',
  title: 'Pool',
  table: (region) => region.pools,
  related: (region, pool) => ({
    ...balancerOf(pool),
    listeners: ids(
      region.listeners.by('loadbalancer_id', pool.loadbalancer_id).filter((l) => l.default_pool_id === pool.id),
    ),
    members: ids(region.members.by('pool_id', pool.id)),
    healthmonitor_id: region.monitors.by('pool_id', pool.id)[0]?.id ?? null,
  }),
  create(call) {
    const schema = model.poolInput.extend({ loadbalancer_id: z.guid().optional(), listener_id: z.guid().optional() });
    const { listener_id, loadbalancer_id, ...input } = parse(schema, call.body, 'pool');
    const listener = listener_id === undefined ? undefined : find(call, listeners, listener_id);
    const parent = listener ?? find(call, loadBalancers, loadbalancer_id ?? fail(400, 'Must provide a parent.'));
    return change(call, parent, (balancer) => {
      if (listener?.default_pool_id) fail(409, 'This listener already has a default pool');
      const pool = addPool(call, balancer, input);
      if (listener) listener.default_pool_id = pool.id;
      return pool;
    });
  },
  edit: (call) => parse(model.poolEdit, call.body, 'pool'),
  remove: (call, pool) => removeLater(call, pool, () => removePool(call.region, pool)),
};

const monitors: Kind<Monitor> = {
  name: 'healthmonitor',
  title: 'Health Monitor',
  table: (region) => region.monitors,
  related: (_region, { pool_id: id }) => ({ pools: [{ id }] }),
  create(call) {
    const input = parse(model.monitorInput.extend({ pool_id: z.guid() }), call.body, 'healthmonitor');
    const pool = find(call, pools, input.pool_id);
    return change(call, below(pool), () => addMonitor(call, pool, input));
  },
  edit: (call) => parse(model.monitorEdit, call.body, 'healthmonitor'),
};

const members: Kind<Member> = {
  name: 'member',
  title: 'Member',
  table: (region) => region.members,
  related: () => ({}),
  create(call, poolId) {
    const input = parse(model.memberInput, call.body, 'member');
    const pool = find(call, pools, poolId);
    return change(call, below(pool), () => addMember(call, pool, input));
  },
  edit: (call) => parse(model.memberEdit, call.body, 'member'),
};

function collection<T extends Part>(kind: Kind<T>, parent = '/lbaas'): Routes {
  const { name, table } = kind;
  const path = `${parent}/${name}s`;
  const view = (call: Call, row: T): object =>
    project(call, { ...row, ...kind.related(call.region, row), loadbalancer_id: undefined, pool_id: undefined });
  const last = (call: Call, parameters: string[]): T => find(call, kind, parameters.at(-1) ?? '');
  return {
    [`GET ${path}`](call, ...[poolId]) {
      const filters = fieldFilters(call.query);
      const balancerIds = filters.get('load_balancer_id');
      if (balancerIds && filters.delete('load_balancer_id')) filters.set('loadbalancer_id', balancerIds);
      if (poolId) filters.set('pool_id', [find(call, pools, poolId).id]);
      const hasTags = tagFilter((key) => call.query.getAll(key));
      const rows = select(table(call.region), filters, call.admin ? undefined : [call.projectId]).filter(
        (row) => (call.admin || row.project_id === call.projectId) && hasTags(row.tags),
      );
      return ok(page(call, `${name}s`, afterMarker(call, rows), (row) => view(call, row)));
    },
    [`POST ${path}`]: (call, ...[poolId]) => created({ [name]: view(call, kind.create(call, poolId ?? '')) }),
    [`GET ${path}/:id`]: (call, ...parameters) => ok({ [name]: view(call, last(call, parameters)) }),
    [`PUT ${path}/:id`](call, ...parameters) {
      const row = last(call, parameters);
      change(call, row, (balancer) => {
        return table(call.region).update(row, { ...kind.edit(call, balancer), provisioning_status: 'PENDING_UPDATE' });
      });
      return ok({ [name]: view(call, row) });
    },
    [`DELETE ${path}/:id`](call, ...parameters) {
      const row = last(call, parameters);
      if (kind.remove) kind.remove(call, row);
      else removeLater(call, row, () => table(call.region).remove(row));
      return noContent;
    },
  };
}

function named(call: Call, names: string[]): string[] {
  return names.filter((name) => name === (call.query.get('name') ?? name));
}

export const octaviaRoutes: Routes = {
  ...collection(loadBalancers),
  ...collection(listeners),
  ...collection(pools),
  ...collection(monitors),
  ...collection(members, '/lbaas/pools/:pool'),
  'PUT /lbaas/pools/:pool/members'(call, poolId) {
    const { region, query } = call;
    const pool = find(call, pools, poolId);
    const wanted = parse(z.array(model.memberInput), call.body, 'members');
    const old = region.members.by('pool_id', poolId);
    type Endpoint = Pick<Member, 'address' | 'protocol_port'>;
    const among = (all: Endpoint[], { address, protocol_port }: Endpoint): boolean =>
      all.some((other) => other.address === address && other.protocol_port === protocol_port);
    const additive = query.get('additive_only')?.toLowerCase() === 'true';
    const dropped = additive ? [] : old.filter((member) => !among(wanted, member));
    const addMissing = (): Pool => {
      for (const input of wanted) if (!among(old, input)) addMember(call, pool, input);
      return pool;
    };
    change(call, below(pool), addMissing, () => dropped.forEach((member) => region.members.remove(member)));
    return accepted();
  },
  'GET /lbaas/providers': ({ region }) =>
    ok({ providers: region.settings.loadBalancerProviders.map((name) => ({ name, description: '' })) }),
  'GET /lbaas/flavors'(call) {
    const names = named(call, call.region.settings.loadBalancerFlavors);
    return ok({ flavors: names.map((name) => ({ id: flavorId(name), name, enabled: true })) });
  },
  'GET /lbaas/availabilityzones'(call) {
    const names = named(call, call.region.settings.loadBalancerZones);
    return ok({ availability_zones: names.map((name) => ({ name, enabled: true })) });
  },
  'GET /lbaas/quotas/:project'({ region, admin, projectId }, id) {
    if (!admin && id !== projectId) fail(403, 'Policy does not allow this request to be performed.');
    const names = ['load_balancer', 'listener', 'pool', 'member', 'health_monitor', 'l7policy', 'l7rule'];
    return ok({ quota: Object.fromEntries(names.map((name) => [name, region.limit(id, name)])) });
  },
  ...quotaRoute('/lbaas/quotas', 'quota'),
};
