import type { FlavorRef, ImageRef, NetworkRef, SecurityGroupRef, ServerGroupRef, SubnetRef } from '../api/index.js';
import type { OpenStack } from '../openstack/client.js';
import type { Collection } from '../openstack/collection.js';
import type { Network } from '../openstack/neutron.js';
import type { Call, Query } from '../openstack/session.js';
import type { Clock } from '../runtime/clock.js';
import { atLeastOne, exactlyOne, type Search } from './choice.js';
import { Memo } from './memo.js';
import { few, Problem } from './problem.js';

/** Short, because an image may be replaced under its name. */
const REFERENCE_MS = 60_000;
const CAPABILITY_MS = 3_600_000;

interface Named {
  id: string;
  name: string;
}

export type References = ReturnType<typeof references>;

/** Finds what users' manifests refer to. Answers are shared between all who ask, so each call takes no signal. */
export function references(api: OpenStack, project: { id: string; name: string }, clock: Clock, call: Call) {
  const { nova, neutron, glance, cinder, octavia } = api;
  const where = `in project ${project.name}`;

  function shared<A extends unknown[], T>(lookUp: (...question: A) => Promise<T>, keepMs = REFERENCE_MS) {
    const memo = new Memo<T>(clock, keepMs);
    return (...question: A) => memo.get(question, () => lookUp(...question));
  }

  /** For small collections that the service cannot filter. An id does as well as a name. */
  function byName<T extends { id?: string; name: string }>(noun: string, list: () => Promise<T[]>) {
    return shared(async (wanted: string) => {
      const all = await list();
      const matches = all.filter(({ id, name }) => name === wanted || id === wanted);
      return exactlyOne(matches, { noun, wanted, where, names: () => all.map(({ name }) => name) });
    });
  }

  async function matching<T extends Named>(noun: string, from: Collection<T>, ref: SubnetRef, scope: Query = {}) {
    const query = { ...scope, ...queryOf(ref) };
    const names = async () => (await from.list(scope, call)).map(({ name }) => name);
    const search: Search = { noun, wanted: ref.id ? { id: ref.id } : (ref.filter ?? {}), where, names };
    return [await from.list(query, call), search] as const;
  }

  const availableZones = async (service: typeof nova | typeof cinder) =>
    (await service.zones(call)).filter(({ available }) => available);
  const enabledOf = async (from: typeof octavia.flavors) =>
    (await from.list({}, call)).filter(({ enabled }) => enabled !== false);
  const flavorNamed = byName('flavor', () => nova.flavors.list({}, call));
  const serverGroupNamed = byName('server group', () => nova.serverGroups.list({}, call));
  const external = { 'router:external': true };

  return {
    /** `imageRef` must have been turned into an id. */
    image: shared(async ({ id, filter }: Pick<ImageRef, 'id' | 'filter'>) => {
      const query = { name: exactName(filter?.name), tag: filter?.tags };
      const matches = id
        ? [await glance.images.get(id, call)].filter((one) => !!one)
        : await glance.images.list(query, call);
      const names = async () => (await glance.images.list({ limit: 1000 }, call)).map(({ name }) => name);
      return exactlyOne(matches, { noun: 'image', wanted: id ? { id } : (filter ?? {}), where, names });
    }),
    flavor: ({ id, filter }: FlavorRef) => flavorNamed(id ?? filter?.name ?? ''),
    extraSpecs: shared((flavorId: string) => nova.extraSpecs(flavorId, call)),
    keyPair: byName('key pair', () => nova.keyPairs(call)),
    serverGroup: ({ id, filter }: ServerGroupRef) => serverGroupNamed(id ?? filter?.name ?? ''),
    zones: shared(async () => (await availableZones(nova)).map(({ name }) => name)),
    zone: byName('availability zone', () => availableZones(nova)),

    network: shared(async (ref: NetworkRef) => exactlyOne(...(await matching('network', neutron.networks, ref)))),
    /** With no reference, the only one there is, if any. */
    externalNetwork: shared(async (ref: NetworkRef | undefined): Promise<Network | undefined> => {
      const [matches, search] = await matching('external network', neutron.networks, ref ?? {}, external);
      if (ref) return exactlyOne(matches, search);
      if (matches.length <= 1) return matches[0];
      const names = few(matches.map(({ name }) => JSON.stringify(name)).sort());
      throw new Problem('ReferenceAmbiguous', `there are several external networks ${where}: ${names}; name one`);
    }),
    subnet: shared(async (ref: SubnetRef, networkId?: string) =>
      exactlyOne(...(await matching('subnet', neutron.subnets, ref, { network_id: networkId }))),
    ),
    subnetsOf: shared((networkId: string) => neutron.subnets.list({ network_id: networkId }, call)),
    router: shared(async (ref: NetworkRef) => exactlyOne(...(await matching('router', neutron.routers, ref)))),
    /** A filter takes every match, and looks in our own project unless it names another. */
    securityGroups: shared(async (ref: SecurityGroupRef) =>
      atLeastOne(
        ...(await matching('security group', neutron.securityGroups, ref, ref.id ? {} : { project_id: project.id })),
      ),
    ),

    volumeType: byName('volume type', () => cinder.types.list({}, call)),
    volumeZone: byName('volume availability zone', () => availableZones(cinder)),

    loadBalancerProviders: shared(async () => (await octavia.providers.list({}, call)).map(({ name }) => name)),
    loadBalancerProvider: byName('load balancer provider', () => octavia.providers.list({}, call)),
    loadBalancerFlavor: byName('load balancer flavor', () => enabledOf(octavia.flavors)),
    loadBalancerZone: byName('load balancer availability zone', () => enabledOf(octavia.zones)),

    extensions: shared(async () => new Set(await neutron.extensions(call)), CAPABILITY_MS),
    metadataQuota: shared(async () => {
      const { maxServerMeta = -1 } = await nova.limits(call);
      return maxServerMeta < 0 ? Infinity : maxServerMeta;
    }, CAPABILITY_MS),
  };
}

function queryOf({ id, filter = {} }: SubnetRef): Query {
  const given = (value: string | number | undefined) => (value === '' || value === 0 ? undefined : value);
  const query = {
    id,
    name: filter.name,
    description: filter.description,
    project_id: filter.projectID,
    ip_version: filter.ipVersion,
    gateway_ip: filter.gatewayIP,
    cidr: filter.cidr,
    ipv6_address_mode: filter.ipv6AddressMode,
    ipv6_ra_mode: filter.ipv6RAMode,
    tags: filter.tags?.join(),
    'tags-any': filter.tagsAny?.join(),
    'not-tags': filter.notTags?.join(),
    'not-tags-any': filter.notTagsAny?.join(),
  };
  return Object.fromEntries(Object.entries(query).filter(([, value]) => given(value) !== undefined));
}

/** Glance reads a leading `in:` or `eq:` as an operator. */
function exactName(name: string | undefined): string | undefined {
  return name && /^(in|eq|neq|gte?|lte?):/.test(name) ? `eq:${name}` : name;
}
