import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { accepted, member, owned, parse, requireAdmin, type Call, type Routes } from '../call.js';
import { storableTogether } from '../collation.js';
import { visibleImage } from '../glance/images.js';
import type { Image } from '../glance/model.js';
import { createPort } from '../neutron/ports.js';
import { fail } from '../refusal.js';
import { keyPairOf, usableFlavor } from './catalog.js';
import { checkMetadata, metadataInput, tagsInput } from './labels.js';
import { build } from './lifecycle.js';
import { blockDevice, type Flavor, type Server } from './model.js';
import { touch } from './server.js';
import { mappedVolume, mapVolumes, reserveVolumes } from './volumes.js';

export const serverName = z
  .string()
  .max(255)
  .regex(/^\S(.*\S)?$/, 'Can not start or end with whitespace.');

const nic = z.strictObject({ port: z.guid(), uuid: z.guid(), fixed_ip: z.string(), tag: z.string() }).partial();

const serverInput = z.strictObject({
  name: serverName,
  flavorRef: z.string().min(1),
  imageRef: z.union([z.guid(), z.literal('')]).optional(),
  description: z.string().max(255).nullish(),
  hostname: z.string().optional(),
  key_name: z.string().min(1).optional(),
  availability_zone: z.string().min(1).optional(),
  config_drive: z.boolean().optional(),
  user_data: z.base64().max(65_535).optional(),
  metadata: metadataInput.optional(),
  tags: tagsInput.optional(),
  networks: z.union([z.array(nic), z.literal('none')]).optional(),
  block_device_mapping_v2: z.array(blockDevice).optional(),
});

type Input = z.infer<typeof serverInput>;

function checkMicroversion({ microversion }: Call, input: Input): void {
  const devices = input.block_device_mapping_v2 ?? [];
  const introduced: [string, number, boolean][] = [
    ['description', 19, input.description !== undefined],
    ['tag', 42, devices.some((device) => device.tag !== undefined)],
    ['tags', 52, input.tags !== undefined],
    ['volume_type', 67, devices.some((device) => device.volume_type !== undefined)],
    ['hostname', 90, input.hostname !== undefined],
  ];
  const invalid = 'Invalid input for field/attribute server.';
  for (const [field, since, used] of introduced) {
    if (used && microversion < since) {
      fail(400, `${invalid} Additional properties are not allowed ('${field}' was unexpected)`);
    }
  }
  if (microversion >= 37 && !input.networks) fail(400, `${invalid} 'networks' is a required property`);
}

function checkQuota({ region, projectId }: Call, flavor: Flavor): void {
  const { cores, ram } = region.account(projectId);
  const over = [
    { name: 'cores', wanted: flavor.vcpus, used: cores },
    { name: 'instances', wanted: 1, used: region.servers.count('project_id', projectId) },
    { name: 'ram', wanted: flavor.ram, used: ram },
  ].filter(({ name, wanted, used }) => region.exceeds(projectId, name, used + wanted));
  if (over.length > 0) {
    const each = (field: 'name' | 'wanted' | 'used'): string => over.map((entry) => entry[field]).join(', ');
    const limits = over.map(({ name }) => region.limit(projectId, name)).join(', ');
    const figures = `Requested ${each('wanted')}, but already used ${each('used')} of ${limits} ${each('name')}`;
    fail(403, `Quota exceeded for ${each('name')}: ${figures}`);
  }
}

function checkGroupQuota({ region, projectId }: Call, group: string | null): void {
  if (group && region.exceeds(projectId, 'server_group_members', region.servers.count('group', group) + 1)) {
    fail(403, 'Quota exceeded, too many servers in group');
  }
}

function checkMemory(image: Image | undefined, flavor: Flavor): void {
  if (image && image.min_ram > flavor.ram) fail(400, "Flavor's memory is too small for requested image.");
}

function checkRootDisk({ admin }: Call, image: Image, flavor: Flavor): void {
  const GIB = 2 ** 30;
  const disk = `Flavor disk is ${flavor.disk * GIB} bytes`;
  if (flavor.disk === 0) {
    if (!admin) fail(403, 'Only volume-backed servers are allowed for flavors with zero disk.');
  } else if (image.size > flavor.disk * GIB) {
    fail(400, `Flavor's disk is too small for requested image. ${disk}, image is ${image.size} bytes.`);
  } else if (image.min_disk > flavor.disk) {
    const minimum = `minimum size is ${image.min_disk * GIB} bytes`;
    fail(400, `Flavor's disk is smaller than the minimum size specified in image metadata. ${disk}, ${minimum}.`);
  }
}

function checkDisks(call: Call, { imageRef, block_device_mapping_v2: devices = [] }: Input, flavor: Flavor): void {
  const root = devices.find((device) => device.boot_index === 0);
  if (!imageRef && !root) fail(400, 'Missing imageRef attribute');
  if (devices.length > 0 && !root) {
    const reason = 'Boot sequence for the instance and image/block device mapping combination is not valid.';
    fail(400, `Block Device Mapping is Invalid: ${reason}`);
  }
  if (imageRef) {
    const image = visibleImage(call, imageRef) ?? fail(400, `Image ${imageRef} could not be found.`);
    if (image.status !== 'active') fail(400, `Image ${imageRef} is not active.`);
    checkMemory(image, flavor);
    checkRootDisk(call, image, flavor);
  }
  const local = devices.filter((device) => device.source_type === 'blank' && device.destination_type === 'local');
  if (local.reduce((sum, device) => sum + (device.volume_size ?? 0), 0) > flavor.ephemeral) {
    fail(400, 'Ephemeral disks requested are larger than the instance type allows.');
  }
  for (const device of devices.filter(({ source_type }) => source_type === 'volume')) {
    const { id, bootable, volume_image_metadata: origin } = mappedVolume(call, device.uuid);
    if (device === root && bootable !== 'true') fail(400, `Block Device ${id} is not bootable.`);
    if (device === root) checkMemory(call.region.images.get(origin?.image_id ?? ''), flavor);
  }
}

function checkPorts(call: Call, nics: z.infer<typeof nic>[]): void {
  const { region, projectId } = call;
  for (const { port: id, uuid = '' } of nics) {
    if (id === undefined) {
      if (!region.networks.get(uuid)) fail(400, `Network ${uuid} could not be found.`);
      const total = region.ports.count('project_id', projectId) + 1;
      if (region.exceeds(projectId, 'port', total)) fail(403, 'Maximum number of ports exceeded');
    } else {
      const port = owned(call, region.ports, id) ?? fail(400, `Port id ${id} could not be found.`);
      // Ports are bound only later, on the host, so two creates in quick succession both pass this.
      if (port.device_id) fail(409, `Port ${id} is still in use.`);
      if (port.fixed_ips.length === 0) fail(400, `Port ${id} requires a FixedIP in order to be used.`);
      if (region.settings.portResourceRequests && call.microversion < 72) {
        const ports = 'ports having resource requests, like a port with a QoS minimum bandwidth policy';
        fail(400, `Creating servers with ${ports}, is not supported until microversion 2.72.`);
      }
    }
  }
}

function hostnameOf(name: string): string {
  const plain = name.slice(0, 63).toLowerCase().replace(/[ _.]/g, '-');
  return plain.replace(/[^\w-]/g, '').replace(/^-+|-+$/g, '');
}

function createServer(call: Call): Server {
  const { region, projectId, userId, body } = call;
  const input = parse(serverInput, body, 'server');
  const hintsKey = member(body, 'OS-SCH-HNT:scheduler_hints') ? 'OS-SCH-HNT:scheduler_hints' : 'os:scheduler_hints';
  const hints = parse(z.looseObject({ group: z.guid().optional() }).default({}), body, hintsKey);
  const { key_name = null, availability_zone = '', metadata = {}, block_device_mapping_v2 = [] } = input;
  const group = hints.group ?? null;
  const nics = Array.isArray(input.networks) ? input.networks : [];

  checkMicroversion(call, input);
  const flavor = usableFlavor(call, input.flavorRef) ?? fail(400, `Flavor ${input.flavorRef} could not be found.`);
  if (/:./.test(availability_zone)) requireAdmin(call, 'os_compute_api:servers:create:forced_host');
  if (availability_zone && ![...region.hosts.values()].includes(availability_zone)) {
    fail(400, 'The requested availability zone is not available');
  }
  if (key_name && !keyPairOf(region, userId, key_name)) fail(400, 'Invalid key_name provided.');
  if (group && !owned(call, region.serverGroups, group)) fail(400, `Instance group ${group} could not be found.`);
  checkMetadata(call, metadata);
  checkPorts(call, nics);
  checkDisks(call, input, flavor);
  checkQuota(call, flavor);
  const id = randomUUID();
  reserveVolumes(call, id, block_device_mapping_v2);
  checkGroupQuota(call, group);

  const portIds = nics.map(({ port, uuid = '' }) => port ?? createPort(call, { network_id: uuid }).id);
  const server = region.servers.add({
    id,
    project_id: projectId,
    user_id: userId,
    serial: region.nextSerial(),
    name: input.name,
    hostname: input.hostname ?? hostnameOf(input.name),
    description: input.description ?? null,
    status: 'BUILD',
    task: 'scheduling',
    locked: false,
    host: null,
    hostId: '',
    availability_zone,
    requestedZone: availability_zone,
    flavor,
    imageRef: input.imageRef ?? '',
    key_name,
    config_drive: input.config_drive ?? false,
    user_data: input.user_data,
    tags: [...new Set(input.tags)].sort(),
    metadata,
    block_device_mapping_v2,
    scheduler_hints: hints,
    group,
    portIds,
    ownPortIds: portIds.filter((_, index) => nics[index]?.port === undefined),
    volumes: mapVolumes(call, id, block_device_mapping_v2),
    created: region.timestamp(),
    updated: '',
    launched: null,
  });
  touch(region, server);
  region.account(projectId).cores += flavor.vcpus;
  region.account(projectId).ram += flavor.ram;
  // Tags that the database refuses kill the conductor's task, and the server stays in BUILD for ever.
  if (storableTogether(server.tags)) build(region, server);
  return server;
}

export const createRoutes: Routes = {
  'POST /servers': (call) =>
    accepted({ server: { id: createServer(call).id, links: [], adminPass: randomUUID().slice(0, 12) } }),
};
