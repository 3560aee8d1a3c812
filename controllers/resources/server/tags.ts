import type { Losses } from '../../../cloud/tags/encode.js';
import { tagNetworkResource, tagServer, tagVolume } from '../../../cloud/tags/apply.js';
import { OpenStackError } from '../../../openstack/errors.js';
import { waiting, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { hasTrunk, portSpecsOf, desiredServerTags, volumeSpecsOf, type ServerSpec } from './spec.js';
import { desiredVolumeTags } from './volume-request.js';
import { recordVolumes, writeOwnId } from './volumes.js';

const LOCKED_RETRY_MS = 10_000;

/** Labels the server first, and then its ports, trunks and volumes. Returns what was lost, and what is put off. */
export async function syncServerTags(
  scope: Scope,
  serverSpec: ServerSpec,
): Promise<{ losses: Losses[]; wait?: Result }> {
  const { resources, owned, project } = scope;
  const { servers, ports, trunks, volumes } = project.caches;
  const { spec, slots } = serverSpec;
  const desiredTags = desiredServerTags(serverSpec);
  const losses: Losses[] = [];
  let wait: Result | undefined;

  const server = owned.idOf(slots.server) ? await resources.find(servers, slots.server) : undefined;
  if (!server || server.status === 'SOFT_DELETED')
    return { losses, wait: waiting('WaitingForServer', 'there is no server to tag') };
  const refusal = (requeueAfterMs?: number) =>
    waiting(
      'WaitingForServer',
      `waiting for Nova to allow edits of server ${server.id}, which is ${server.status}${requeueAfterMs ? ' but locked or busy' : ''}`,
      requeueAfterMs,
    );
  if (servers.kind.isStub?.(server)) return { losses };
  try {
    const result = await tagServer(scope, server, desiredTags);
    losses.push(result);
    if (result.pending) wait = refusal();
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'conflict') throw error;
    servers.expire(server.id);
    wait = refusal(LOCKED_RETRY_MS);
  }

  const patient = { ...scope, postpone: scope.makeWayForBuilds };
  for (const [index, portSpec] of portSpecsOf(spec).entries()) {
    const own = { labels: desiredTags.labels, tags: [...(portSpec.tags ?? []), ...desiredTags.tags] };
    const port = await resources.find(ports, slots.port(index));
    if (port) losses.push(await tagNetworkResource(patient, ports, port, own));
    const trunk = hasTrunk(spec, portSpec) ? await resources.find(trunks, slots.trunk(index)) : undefined;
    if (trunk) losses.push(await tagNetworkResource(patient, trunks, trunk, own));
  }
  await recordVolumes(scope, server);
  for (const { name } of volumeSpecsOf(spec)) {
    const volume = await resources.find(volumes, slots.volume(name));
    if (volume) losses.push(await tagVolume(patient, await writeOwnId(scope, volume), desiredVolumeTags(serverSpec)));
  }
  return { losses, wait };
}
