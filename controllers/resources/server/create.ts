import type { MachineStatus } from '../../../api/index.js';
import { MARK_PREFIX } from '../../../api/mark.js';
import { digest, MARK_KEY } from '../../../cloud/ownership/mark.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import type { DesiredTags } from '../../../cloud/tags/select.js';
import { planItems } from '../../../cloud/tags/plan.js';
import type { Port } from '../../../openstack/neutron.js';
import type { Server } from '../../../openstack/nova.js';
import { waiting, type OrWait } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { desiredServerTags, type ServerSpec } from './spec.js';
import { ensurePorts, findPorts, removePorts, unrecordedServerOn } from './ports.js';
import { chooseFlavor, fallBack, forgetFailedServer, recordFallback } from './fallback.js';
import { glanceImageRef } from './image.js';
import { resolveServer, type Resolved } from './resolve.js';
import { createUnconfirmedFirst } from './unconfirmed.js';
import { blockDevicesOf, ensureVolumes } from './volumes.js';

const DUPLICATE_RECHECK_MS = 10_000;

/** Tells a server on the present ports from one that a lost request built on earlier ports. A stored format. */
const PORTS_KEY = `${MARK_PREFIX}ports`;
const fingerprint = (ports: (Port | undefined)[]) => digest(ports.map((port) => port?.id).join(), 16);

/** What only the server's owner can supply. */
export interface CreateOptions {
  /** In base64. */
  userData?: string;
  /** Text that must stay out of errors. */
  secrets?: string[];
  serverGroupId?: string | undefined;
}

/** Finds the server, or else creates it with all that it needs. `createOptions` is called only if there is none. */
export async function ensureServer(
  scope: Scope,
  serverSpec: ServerSpec,
  holder: Pick<MachineStatus, 'resolved'>,
  createOptions: () => Promise<OrWait<CreateOptions>> | OrWait<CreateOptions>,
): Promise<OrWait<Server>> {
  const { context, resources, project } = scope;
  const { servers } = project.caches;
  const slot = serverSpec.slots.server;
  const oldPorts = await findPorts(scope, serverSpec);
  const find = () =>
    resources.find(servers, slot, async (server) => !(await hasLostItsPorts(scope, slot, server, oldPorts)));
  // A list may leave out a server, as it does while the cell is down. Its ports still name it.
  const findUnlisted = async () => {
    const server = await unrecordedServerOn(scope, oldPorts);
    return server && (servers.kind.isStub?.(server) ? server : find());
  };
  const found = (await find()) ?? (await findUnlisted());
  if (found) {
    const wait = await fallBack(scope, serverSpec, holder, found);
    return wait ? { wait } : { value: found };
  }
  forgetFailedServer(scope, serverSpec, holder);

  const options = await createOptions();
  if (options.wait) return options;
  const image = await glanceImageRef(context, serverSpec.spec.image);
  if (image.wait) return image;
  const resolver = new Resolver();
  const wanted = await resolveServer(resolver, project, serverSpec, image.value);
  resolver.throwFirstError();
  wanted.serverGroupId ??= options.value.serverGroupId;
  const flavor = await chooseFlavor(scope, serverSpec, holder);
  if (flavor) wanted.flavorId = flavor.id;
  holder.resolved = {
    imageID: wanted.imageId,
    flavorID: wanted.flavorId,
    flavorName: flavor?.name,
    failedFlavors: holder.resolved?.failedFlavors,
    serverGroupID: wanted.serverGroupId,
  };

  // Nova accepts two servers on one port, so an earlier create that may still be applied has to lose its ports first.
  const deletePorts = oldPorts.some(Boolean) ? () => removePorts(scope, serverSpec) : undefined;
  const [duplicate] = await resources.supersede(servers, slot, deletePorts);
  if (duplicate) {
    const message = `waiting for server ${duplicate.id}, left by a lost request, to be deleted`;
    return { wait: waiting('WaitingForServer', message, DUPLICATE_RECHECK_MS) };
  }

  await createUnconfirmedFirst(scope, serverSpec, wanted);
  const { value: volumeIds, wait } = await ensureVolumes(scope, serverSpec, wanted.volumes);
  const ports = await ensurePorts(scope, serverSpec, wanted.ports);
  if (wait) return { wait };
  try {
    const request = requestFor(serverSpec, wanted, options.value, ports, volumeIds);
    const server = await resources.create(servers, slot, request);
    if (flavor) await recordFallback(scope, serverSpec, flavor, server);
    return { value: server };
  } catch (error) {
    // Nova may have reserved them before it refused.
    for (const id of volumeIds.values()) project.caches.volumes.expire(id);
    throw error;
  }
}

/**
 * Whether a server comes from a create that got no clear answer, and whose ports we then deleted. One that has a port,
 * even one that somebody has swapped in, may be serving. So may one that has booted, unless such a create is on record.
 */
async function hasLostItsPorts(
  { owned, project, call }: Scope,
  slot: string,
  { id, status, metadata }: Server,
  ports: (Port | undefined)[],
): Promise<boolean> {
  // A server that we took over from CAPO has no such item.
  if ([undefined, fingerprint(ports)].includes(metadata[PORTS_KEY])) return false;
  if (status !== 'BUILD' && status !== 'ERROR' && !owned.pending.has(slot)) return false;
  return (await project.api.neutron.ports.list({ device_id: id }, call)).length === 0;
}

/** The tags and metadata of a server's create request. They leave room for the two items that we add. */
export function firstServerTags(desired: DesiredTags, metadataQuota: number) {
  return planItems({ tags: [], metadata: { [MARK_KEY]: '', [PORTS_KEY]: '' } }, desired, metadataQuota);
}

function requestFor(
  serverSpec: ServerSpec,
  wanted: Resolved,
  { userData, secrets = [] }: CreateOptions,
  ports: Port[],
  volumeIds: Map<string, string>,
) {
  const { name, spec, zone } = serverSpec;
  const tags = firstServerTags(desiredServerTags(serverSpec), wanted.metadataQuota);
  const hints = spec.schedulerHintAdditionalProperties?.map(({ name, value }): [string, unknown] => [
    name,
    value.bool ?? value.string ?? value.number,
  ]);
  return {
    server: {
      name,
      flavorRef: wanted.flavorId,
      imageRef: spec.rootVolume ? undefined : wanted.imageId,
      key_name: spec.sshKeyName === '' ? undefined : spec.sshKeyName,
      availability_zone: zone,
      config_drive: spec.configDrive,
      networks: ports.map(({ id }) => ({ port: id })),
      block_device_mapping_v2: blockDevicesOf(serverSpec, wanted.imageId, volumeIds),
      user_data: userData,
      tags: tags.addTags,
      metadata: { ...tags.setMetadata, [PORTS_KEY]: fingerprint(ports) },
    },
    hints: { ...Object.fromEntries(hints ?? []), ...(wanted.serverGroupId && { group: wanted.serverGroupId }) },
    secrets,
  };
}
