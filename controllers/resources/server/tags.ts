import type { Losses } from '../../../cloud/tags/encode.js';
import { tagNetworkResource, tagServer, tagVolume } from '../../../cloud/tags/apply.js';
import { OpenStackError } from '../../../openstack/errors.js';
import type { Server } from '../../../openstack/nova.js';
import { waiting, type OrWait, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { tagsResult } from '../tags.js';
import { hasTrunk, portSpecsOf, desiredServerTags, volumeSpecsOf, type ServerScope, type ServerSpec } from './spec.js';
import { desiredVolumeTags } from './volume-request.js';
import { recordVolumes, writeOwnId } from './volumes.js';

const LOCKED_RETRY_MS = 10_000;

/** Tags a server, and then its ports, trunks and volumes. The result reports on `others` too. */
export async function syncServerTags(scope: ServerScope, others: Losses[] = []): Promise<Result> {
  const { resources, owned, project, serverSpec } = scope;
  const { servers } = project.caches;
  const { slots } = serverSpec;
  const server = owned.idOf(slots.server) ? await resources.find(servers, slots.server) : undefined;
  if (!server || server.status === 'SOFT_DELETED') {
    await tagPorts(scope, serverSpec);
    return waiting('WaitingForServer', 'there is no server to tag');
  }
  if (servers.kind.isStub?.(server)) return waitForEdits(server);

  const ofServer = await tryToTagServer(scope, serverSpec, server);
  const ofParts = [...(await tagPorts(scope, serverSpec)), ...(await tagVolumes(scope, serverSpec, server))];
  return ofServer.wait ?? tagsResult([...others, ofServer.value, ...ofParts]);
}

async function tryToTagServer(scope: Scope, serverSpec: ServerSpec, server: Server): Promise<OrWait<Losses>> {
  try {
    const losses = await tagServer(scope, server, desiredServerTags(serverSpec));
    return losses.pending ? { wait: waitForEdits(server) } : { value: losses };
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'conflict') throw error;
    scope.project.caches.servers.expire(server.id);
    return { wait: waitForEdits(server, ' but locked or busy', LOCKED_RETRY_MS) };
  }
}

function waitForEdits({ id, status }: Server, detail = '', requeueAfterMs?: number): Result {
  const message = `waiting for Nova to allow edits of server ${id}, which is ${status}${detail}`;
  return waiting('WaitingForServer', message, requeueAfterMs);
}

async function tagPorts(scope: Scope, serverSpec: ServerSpec): Promise<Losses[]> {
  const { resources, project } = scope;
  const { ports, trunks } = project.caches;
  const { spec, slots } = serverSpec;
  const { labels, tags } = desiredServerTags(serverSpec);
  const losses = [];
  for (const [index, portSpec] of portSpecsOf(spec).entries()) {
    const desired = { labels, tags: [...(portSpec.tags ?? []), ...tags] };
    const port = await resources.find(ports, slots.port(index));
    if (port) losses.push(await tagNetworkResource(scope, ports, port, desired));
    const trunk = hasTrunk(spec, portSpec) ? await resources.find(trunks, slots.trunk(index)) : undefined;
    if (trunk) losses.push(await tagNetworkResource(scope, trunks, trunk, desired));
  }
  return losses;
}

/** A volume gets its first tags in its create request. */
async function tagVolumes(scope: Scope, serverSpec: ServerSpec, server: Server): Promise<Losses[]> {
  await recordVolumes(scope, server);
  const losses = [];
  for (const { name } of volumeSpecsOf(serverSpec.spec)) {
    const volume = await scope.resources.find(scope.project.caches.volumes, serverSpec.slots.volume(name));
    if (volume) losses.push(await tagVolume(scope, await writeOwnId(scope, volume), desiredVolumeTags(serverSpec)));
  }
  return losses;
}
