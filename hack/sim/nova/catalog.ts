import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { accepted, noContent, ok, parse, requireAdmin, type Call, type Routes } from '../call.js';
import { fold } from '../collation.js';
import { afterMarker, page } from '../lists.js';
import { quotaRoute } from '../quotas.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Flavor, KeyPair } from './model.js';

export type FlavorInput = Pick<Flavor, 'name'> & Partial<Flavor>;

export function addFlavor(region: Region, input: FlavorInput): Flavor {
  const defaults = { id: randomUUID(), project_id: '', vcpus: 1, ram: 2048, disk: 20, ephemeral: 0, extra_specs: {} };
  return region.flavors.add({ ...defaults, ...input });
}

export const keyPairOf = (region: Region, userId: string, name: string): KeyPair | undefined =>
  region.keyPairs.by('user_id', userId).find((pair) => fold(pair.name) === fold(name));

export function addKeyPair(region: Region, userId: string, name: string): KeyPair {
  return region.keyPairs.add({ id: `${userId}/${name}`, project_id: '', user_id: userId, name });
}

const flavorInput = z.object({
  name: z.string(),
  vcpus: z.int(),
  ram: z.int(),
  disk: z.int(),
  'OS-FLV-EXT-DATA:ephemeral': z.int().default(0),
  'os-flavor-access:is_public': z.boolean().default(true),
});

function flavorView({ microversion }: Call, { project_id, ephemeral, extra_specs, access, ...flavor }: Flavor): object {
  return {
    ...flavor,
    swap: microversion >= 75 ? 0 : '',
    'OS-FLV-EXT-DATA:ephemeral': ephemeral,
    'os-flavor-access:is_public': access === undefined,
    extra_specs: microversion >= 61 ? extra_specs : undefined,
  };
}

const isOpenTo = ({ projectId }: Call, { access }: Flavor): boolean => access?.includes(projectId) ?? true;

/** An administrator can use any private flavor, although the default list leaves it out. */
export function usableFlavor(call: Call, id: string): Flavor | undefined {
  const flavor = call.region.flavors.get(id);
  return flavor && (call.admin || isOpenTo(call, flavor)) ? flavor : undefined;
}

function findFlavor(call: Call, id: string): Flavor {
  return usableFlavor(call, id) ?? fail(404, `Flavor ${id} could not be found.`);
}

function findKeyPair({ region, userId }: Call, name: string): KeyPair {
  return keyPairOf(region, userId, name) ?? fail(404, `Keypair ${name} not found for user ${userId}`);
}

const keyPairView = ({ name }: KeyPair): object => ({ keypair: { name, type: 'ssh' } });

function flavors(call: Call): Flavor[] {
  const all = call.admin && call.query.get('is_public')?.toLowerCase() === 'none';
  return afterMarker(
    call,
    call.region.flavors.all().filter((flavor) => all || isOpenTo(call, flavor)),
  );
}

/** Flavors, key pairs, zones and limits. */
export const catalogRoutes: Routes = {
  'GET /flavors': (call) => ok(page(call, 'flavors', flavors(call), ({ id, name }) => ({ id, name }))),
  'GET /flavors/detail': (call) => ok(page(call, 'flavors', flavors(call), (flavor) => flavorView(call, flavor))),
  'GET /flavors/:id': (call, id) => ok({ flavor: flavorView(call, findFlavor(call, id)) }),
  'GET /flavors/:id/os-extra_specs': (call, id) => ok({ extra_specs: findFlavor(call, id).extra_specs }),
  'POST /flavors'(call) {
    requireAdmin(call, 'os_compute_api:os-flavor-manage:create');
    const {
      'OS-FLV-EXT-DATA:ephemeral': ephemeral,
      'os-flavor-access:is_public': isPublic,
      ...fields
    } = parse(flavorInput, call.body, 'flavor');
    const flavor = addFlavor(call.region, { ...fields, ephemeral, access: isPublic ? undefined : [] });
    return ok({ flavor: flavorView(call, flavor) });
  },
  'POST /flavors/:id/action'(call, id) {
    requireAdmin(call, 'os_compute_api:os-flavor-access:add_tenant_access');
    const access = findFlavor(call, id).access ?? fail(409, 'Can not add access to a public flavor.');
    access.push(parse(z.object({ tenant: z.string() }), call.body, 'addTenantAccess').tenant);
    return ok({ flavor_access: access.map((tenant_id) => ({ flavor_id: id, tenant_id })) });
  },
  'POST /flavors/:id/os-extra_specs'(call, id) {
    requireAdmin(call, 'os_compute_api:os-flavor-extra-specs:create');
    const extra_specs = parse(z.record(z.string(), z.string()), call.body, 'extra_specs');
    Object.assign(findFlavor(call, id).extra_specs, extra_specs);
    return ok({ extra_specs });
  },
  'DELETE /flavors/:id'(call, id) {
    requireAdmin(call, 'os_compute_api:os-flavor-manage:delete');
    call.region.flavors.remove(findFlavor(call, id));
    return accepted();
  },

  'GET /os-keypairs': ({ region, userId }) => ok({ keypairs: region.keyPairs.by('user_id', userId).map(keyPairView) }),
  'GET /os-keypairs/:name': (call, name) => ok(keyPairView(findKeyPair(call, name))),
  'POST /os-keypairs'({ region, userId, body, microversion }) {
    const { name } = parse(z.object({ name: z.string().min(1) }), body, 'keypair');
    if (keyPairOf(region, userId, name)) fail(409, `Key pair '${name}' already exists.`);
    return { status: microversion >= 2 ? 201 : 200, body: keyPairView(addKeyPair(region, userId, name)) };
  },
  'DELETE /os-keypairs/:name'(call, name) {
    call.region.keyPairs.remove(findKeyPair(call, name));
    return call.microversion >= 2 ? noContent : accepted();
  },

  'GET /os-availability-zone'({ region }) {
    const zones = [...new Set(region.hosts.values())];
    return ok({
      availabilityZoneInfo: zones.map((zoneName) => ({ zoneName, zoneState: { available: true }, hosts: null })),
    });
  },
  'GET /os-availability-zone/detail'(call) {
    requireAdmin(call, 'os_compute_api:os-availability-zone:detail');
    const { hosts, downHosts } = call.region;
    const servicesOn = (host: string) => ({ 'nova-compute': { available: !downHosts.has(host), active: true } });
    const availabilityZoneInfo = [...new Set(hosts.values())].map((zoneName) => {
      const names = [...hosts.keys()].filter((host) => hosts.get(host) === zoneName);
      const services = Object.fromEntries(names.map((host) => [host, servicesOn(host)]));
      return { zoneName, zoneState: { available: true }, hosts: services };
    });
    return ok({ availabilityZoneInfo });
  },
  'GET /limits'({ region, projectId }) {
    const limit = (name: string): number => region.limit(projectId, name);
    const absolute = {
      maxTotalInstances: limit('instances'),
      maxTotalCores: limit('cores'),
      maxTotalRAMSize: limit('ram'),
      maxServerMeta: limit('metadata_items'),
      maxTotalKeypairs: limit('key_pairs'),
      maxServerGroups: limit('server_groups'),
      maxServerGroupMembers: limit('server_group_members'),
      totalInstancesUsed: region.servers.count('project_id', projectId),
      totalCoresUsed: region.account(projectId).cores,
      totalRAMUsed: region.account(projectId).ram,
      totalServerGroupsUsed: region.serverGroups.count('project_id', projectId),
    };
    return ok({ limits: { rate: [], absolute } });
  },
  ...quotaRoute('/os-quota-sets', 'quota_set'),
};
