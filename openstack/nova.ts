import { z } from 'zod';
import { collection, listOf, sortedTags, text, textMap, unlessMissing, wrapped } from './collection.js';
import type { Call, Query, Request, Session } from './session.js';

export const SERVER_TAGS = 26;
export const DEVICE_TAGS = 42;
export const SERVER_GROUP_RULES = 64;
const TAGS_IN_CREATE = 52;
/** Below this microversion, Nova refuses a port whose QoS policy guarantees bandwidth or a packet rate. */
const PORT_RESOURCE_REQUESTS = 72;
const DOWN_CELL_STUBS = 69;
const SOFT_ANTI_AFFINITY = 15;
const AUTOMATIC_BLOCK_MIGRATION = 25;
const EDITABLE_ATTACHMENTS = 85;
const POWER_STATE_SHUTDOWN = 4;

/** Nova's pages hold 1,000 groups by default. The limit guards against a server whose pages never end. */
const MAX_GROUP_PAGES = 10;

const address = z.object({ addr: z.string(), version: z.number(), 'OS-EXT-IPS:type': text });
const attachedVolume = z.object({ id: z.string(), delete_on_termination: z.boolean().nullish() });

/** From microversion 2.47 a server has a copy of its flavor without the id, and before that only the id. */
const embeddedFlavor = z.object({ id: text, original_name: text, extra_specs: textMap });

/** An Ironic flavor asks for a whole machine by its resource class, and for none of a hypervisor's CPUs. */
function isBareMetal(extraSpecs: Record<string, string>): boolean {
  const isAskedFor = ([key, amount]: [string, string]) => key.startsWith('resources:CUSTOM_') && Number(amount) > 0;
  const hasNoCpus = extraSpecs['resources:VCPU'] === '0' && !Number(extraSpecs['resources:PCPU']);
  return hasNoCpus && Object.entries(extraSpecs).some(isAskedFor);
}

// A down cell answers with little more than an id and the status UNKNOWN.
const server = z
  .object({
    id: z.string(),
    status: z.string(),
    name: text,
    hostId: text,
    created: text,
    locked: z.boolean().default(false),
    tags: sortedTags,
    metadata: textMap,
    addresses: z.record(z.string(), z.array(address)).nullish(),
    fault: z.object({ message: text }).nullish(),
    flavor: embeddedFlavor.nullish(),
    image: z.union([z.object({ id: text }).transform(({ id }) => id), text]),
    'OS-EXT-STS:power_state': z.number().nullish(),
    'OS-EXT-STS:task_state': text,
    'OS-EXT-AZ:availability_zone': text,
    'os-extended-volumes:volumes_attached': listOf(attachedVolume),
  })
  .transform((raw) => ({
    id: raw.id,
    name: raw.name,
    status: raw.status,
    /** Empty on bare metal, where Nova's hostId stands for a compute service that runs many machines. */
    hostId: raw.flavor && isBareMetal(raw.flavor.extra_specs) ? '' : raw.hostId,
    /** Its name, or on an old Nova its id. */
    flavor: raw.flavor ? raw.flavor.original_name || raw.flavor.id : '',
    created_at: raw.created,
    locked: raw.locked,
    tags: raw.tags,
    metadata: raw.metadata,
    task: raw['OS-EXT-STS:task_state'],
    poweredOff: raw['OS-EXT-STS:power_state'] === POWER_STATE_SHUTDOWN,
    /** Empty for a server that boots from a volume. */
    imageId: raw.image,
    zone: raw['OS-EXT-AZ:availability_zone'],
    attachedVolumeIds: raw['os-extended-volumes:volumes_attached'].map(({ id }) => id),
    /** The volumes that Nova deletes with it. */
    volumeIds: raw['os-extended-volumes:volumes_attached'].flatMap((each) =>
      each.delete_on_termination ? each.id : [],
    ),
    fault: raw.fault?.message.trim() ?? '',
    addresses: Object.entries(raw.addresses ?? {}).flatMap(([network, list]) =>
      list.map((item) => ({
        network,
        ip: item.addr,
        version: item.version,
        floating: item['OS-EXT-IPS:type'] === 'floating',
      })),
    ),
  }));
export type Server = z.infer<typeof server>;

const flavor = z.object({
  id: z.string(),
  name: text,
  vcpus: z.number(),
  ram: z.number(),
  disk: z.number(),
  'OS-FLV-EXT-DATA:ephemeral': z.number().default(0),
});
export type Flavor = z.infer<typeof flavor>;

const serverGroup = z.object({ id: z.string(), name: text, policies: listOf(z.string()), members: listOf(z.string()) });
export type ServerGroup = z.infer<typeof serverGroup>;

/** Nova's and Cinder's zones have the same shape. */
export const zone = z
  .object({ zoneName: z.string(), zoneState: z.object({ available: z.boolean() }) })
  .transform(({ zoneName, zoneState }) => ({ name: zoneName, available: zoneState.available }));

/** Absolute limits and usage by name, such as `maxTotalCores`. A negative limit means unlimited. */
export const limits = wrapped('limits', wrapped('absolute', z.record(z.string(), z.number())));

const created = wrapped('server', z.object({ id: z.string() }));
const oneServer = wrapped('server', server);
const consoleOutput = wrapped('output', z.string());
const keyPair = wrapped('keypair', z.object({ name: z.string() }));
const extraSpecs = wrapped('extra_specs', textMap);

export interface NewServer {
  server: { name: string; tags: string[]; metadata: Record<string, string>; user_data?: string } & Record<
    string,
    unknown
  >;
  hints: Record<string, unknown>;
  /** Text that must stay out of errors. */
  secrets: string[];
}

export function nova(session: Session) {
  const service = 'compute';
  const upTo = async (wanted: number, call: Call) => Math.min(wanted, await session.novaVersion(call));
  const onServers = async (operation: string, method: Request['method'], path: string[], call: Call) => {
    const microversion = await upTo(DOWN_CELL_STUBS, call);
    return { service, operation, method, path: ['servers', ...path], microversion } as const;
  };
  const read = (operation: string, ...path: string[]) => ({ service, operation, path }) as const;
  const serverGroups = collection(session, {
    service,
    path: ['os-server-groups'],
    singular: 'server_group',
    microversion: SOFT_ANTI_AFFINITY,
    schema: serverGroup,
  });

  return {
    servers: {
      async list(query: Query, call: Call) {
        const request = await onServers('server_list', 'GET', ['detail'], call);
        return session.list({ ...request, query }, 'servers', server, call);
      },
      async get(id: string, call: Call): Promise<Server | undefined> {
        return unlessMissing(session.fetch(await onServers('server_get', 'GET', [id], call), oneServer, call));
      },
      /** Nova answers with the id alone, so the rest of the result is what was asked for. */
      async create({ server: fields, hints, secrets }: NewServer, call: Call): Promise<Server> {
        const microversion = await upTo(PORT_RESOURCE_REQUESTS, call);
        const tags = microversion >= TAGS_IN_CREATE && fields.tags.length > 0 ? fields.tags : undefined;
        const body = {
          server: { ...fields, tags },
          'os:scheduler_hints': Object.keys(hints).length > 0 ? hints : undefined,
        };
        const request = await onServers('server_create', 'POST', [], call);
        const { id } = await session.fetch({ ...request, microversion, body, secrets }, created, call);
        return server.parse({ id, status: 'BUILD', name: fields.name, metadata: fields.metadata, tags });
      },
      /** False when it was already gone. */
      async remove(id: string, call: Call): Promise<boolean> {
        const request = await onServers('server_delete', 'DELETE', [id], call);
        return (await unlessMissing(session.send(request, call).then(() => true))) ?? false;
      },
      /** The last `lines` of the console's log, or all that Nova has. It may hold secrets, such as a join token. */
      async consoleLog(id: string, lines: number | undefined, call: Call): Promise<string> {
        const request = await onServers('server_console_get', 'POST', [id, 'action'], call);
        const body = { 'os-getConsoleOutput': { length: lines } };
        return session.fetch({ ...request, body, onlyReads: true }, consoleOutput, call);
      },
      /** Keeps Nova from deleting a volume along with the server. It does nothing where Nova is too old for that. */
      async keepVolume(id: string, volumeId: string, call: Call): Promise<void> {
        if ((await session.novaVersion(call)) < EDITABLE_ATTACHMENTS) return;
        const request = await onServers('server_volume_update', 'PUT', [id, 'os-volume_attachments', volumeId], call);
        const body = { volumeAttachment: { volumeId, delete_on_termination: false } };
        await unlessMissing(session.send({ ...request, microversion: EDITABLE_ATTACHMENTS, body }, call));
      },
      /** To a host of Nova's choice. Nova answers before it has looked for one, and says nothing if it finds none. */
      async migrateLive(id: string, call: Call): Promise<void> {
        const request = await onServers('server_migrate_live', 'POST', [id, 'action'], call);
        const microversion = Math.max(request.microversion, AUTOMATIC_BLOCK_MIGRATION);
        const body = { 'os-migrateLive': { host: null, block_migration: 'auto' } };
        await session.send({ ...request, microversion, body }, call);
      },
      async addTag(id: string, tag: string, call: Call): Promise<void> {
        await session.send(await onServers('server_tag_add', 'PUT', [id, 'tags', tag], call), call);
      },
      async removeTag(id: string, tag: string, call: Call): Promise<void> {
        const request = await onServers('server_tag_delete', 'DELETE', [id, 'tags', tag], call);
        await unlessMissing(session.send(request, call));
      },
      async mergeMetadata(id: string, metadata: Record<string, string>, call: Call): Promise<void> {
        const request = await onServers('server_metadata_update', 'POST', [id, 'metadata'], call);
        await session.send({ ...request, body: { metadata } }, call);
      },
      async removeMetadata(id: string, key: string, call: Call): Promise<void> {
        const request = await onServers('server_metadata_delete', 'DELETE', [id, 'metadata', key], call);
        await unlessMissing(session.send(request, call));
      },
    },
    flavors: collection(session, {
      service,
      path: ['flavors'],
      listPath: ['flavors', 'detail'],
      singular: 'flavor',
      schema: flavor,
    }),
    serverGroups: {
      ...serverGroups,
      /** This list pages by offset, and does not say whether there is more. */
      async list(query: Query, call: Call): Promise<ServerGroup[]> {
        const all = new Map<string, ServerGroup>();
        for (let pages = 0; pages < MAX_GROUP_PAGES; pages++) {
          const offset = all.size;
          for (const group of await serverGroups.list({ ...query, offset }, call)) all.set(group.id, group);
          if (all.size === offset) break;
        }
        return [...all.values()];
      },
    },
    extraSpecs: (flavorId: string, call: Call) =>
      session.fetch(read('flavor_extra_specs_get', 'flavors', flavorId, 'os-extra_specs'), extraSpecs, call),
    keyPairs: {
      list: async (call: Call) =>
        (await session.list(read('keypair_list', 'os-keypairs'), 'keypairs', keyPair, call)).items,
      get: (name: string, call: Call) =>
        unlessMissing(session.fetch(read('keypair_get', 'os-keypairs', name), keyPair, call)),
    },
    zones: async (call: Call) =>
      (await session.list(read('availability_zone_list', 'os-availability-zone'), 'availabilityZoneInfo', zone, call))
        .items,
    limits: (call: Call) => session.fetch(read('limits_get', 'limits'), limits, call),
  };
}
