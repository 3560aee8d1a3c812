import { idOf, unlessUnanswered } from '../../../cloud/lookup/failures.js';
import { DEFAULT_METADATA_QUOTA } from '../../../cloud/lookup/server-references.js';
import type { Project } from '../../../cloud/project.js';
import { portSpecsOf, type ServerSpec } from './spec.js';
import type { GlanceImageRef } from './image.js';
import { portRequest } from './port-request.js';
import { volumeRequests } from './volume-request.js';

export type Resolved = Awaited<ReturnType<typeof resolve>>;

/** Every reference is looked up before anything is created, so that a wrong one leaves nothing behind. */
export async function resolve(
  project: Project,
  serverSpec: ServerSpec,
  image: GlanceImageRef,
  managedGroupId?: string,
) {
  const { references } = project;
  const { spec, zone } = serverSpec;
  const [imageId, flavorId, groupId, metadataQuota, ports] = await inOrder([
    idOf(image, references.image),
    idOf(spec.flavor, references.flavor),
    spec.serverGroup && idOf(spec.serverGroup, references.serverGroup),
    unlessUnanswered(references.metadataQuota()),
    inOrder(portSpecsOf(spec).map((port, index) => portRequest(project, serverSpec, port, index))),
    spec.sshKeyName && unlessUnanswered(references.keyPair(spec.sshKeyName)),
    // Nova does not check the zone of an administrator's zone:host.
    zone && !zone.includes(':') && unlessUnanswered(references.zone(zone)),
  ]);
  return {
    imageId,
    flavorId,
    serverGroupId: groupId ?? managedGroupId,
    metadataQuota: metadataQuota ?? DEFAULT_METADATA_QUOTA,
    ports: ports.map(({ body }) => body),
    unconfirmedOfPorts: ports.map(({ unconfirmed }) => unconfirmed),
    volumes: await volumeRequests(project, serverSpec, imageId),
  };
}

/** Like Promise.all, but of several failures it is always the same one that is reported. */
async function inOrder<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  for (const result of await Promise.allSettled(work)) if (result.status === 'rejected') throw result.reason;
  return Promise.all(work);
}
