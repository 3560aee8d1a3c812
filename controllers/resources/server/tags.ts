import type { Losses } from '../../../cloud/tags/encode.js';
import { tagNetworkResource, tagServer, tagVolume } from '../../../cloud/tags/apply.js';
import { OpenStackError } from '../../../openstack/errors.js';
import { waiting, type Outcome } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { hasTrunk, portSpecsOf, serverLabelling, volumeSpecsOf, type Blueprint } from './spec.js';
import { volumeLabelling } from './volume-request.js';
import { recordVolumes, writeOwnId } from './volumes.js';

const LOCKED_RETRY_MS = 10_000;

/** Labels the server first, and then its ports, trunks and volumes. Returns what was lost, and what is put off. */
export async function labelServer(scope: Scope, blueprint: Blueprint): Promise<{ losses: Losses[]; wait?: Outcome }> {
  const { engine, ledger, project } = scope;
  const { servers, ports, trunks, volumes } = project.inventories;
  const { spec, slots } = blueprint;
  const labelling = serverLabelling(blueprint);
  const losses: Losses[] = [];
  let wait: Outcome | undefined;

  const server = ledger.idOf(slots.server) ? await engine.find(servers, slots.server) : undefined;
  if (!server || server.status === 'SOFT_DELETED')
    return { losses, wait: waiting('WaitingForServer', 'there is no server to tag') };
  const refusal = (againMs?: number) =>
    waiting(
      'WaitingForServer',
      `waiting for Nova to allow edits of server ${server.id}, which is ${server.status}${againMs ? ' but locked or busy' : ''}`,
      againMs,
    );
  if (servers.kind.isStub?.(server)) return { losses };
  try {
    const result = await tagServer(scope, server, labelling);
    losses.push(result);
    if (result.pending) wait = refusal();
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'conflict') throw error;
    servers.expire(server.id);
    wait = refusal(LOCKED_RETRY_MS);
  }

  const patient = { ...scope, postpone: scope.makeWayForBuilds };
  for (const [index, portSpec] of portSpecsOf(spec).entries()) {
    const own = { labels: labelling.labels, tags: [...(portSpec.tags ?? []), ...labelling.tags] };
    const port = await engine.find(ports, slots.port(index));
    if (port) losses.push(await tagNetworkResource(patient, ports, port, own));
    const trunk = hasTrunk(spec, portSpec) ? await engine.find(trunks, slots.trunk(index)) : undefined;
    if (trunk) losses.push(await tagNetworkResource(patient, trunks, trunk, own));
  }
  await recordVolumes(scope, server);
  for (const { name } of volumeSpecsOf(spec)) {
    const volume = await engine.find(volumes, slots.volume(name));
    if (volume) losses.push(await tagVolume(patient, await writeOwnId(scope, volume), volumeLabelling(blueprint)));
  }
  return { losses, wait };
}
