import type { Resolver } from '../../../cloud/lookup/resolver.js';
import { DEFAULT_METADATA_QUOTA } from '../../../cloud/lookup/server-references.js';
import type { Project } from '../../../cloud/project.js';
import type { GlanceImageRef } from './image.js';
import { portRequest } from './port-request.js';
import { portSpecsOf, type ServerSpec } from './spec.js';
import { volumeRequests } from './volume-request.js';

export type Resolved = Awaited<ReturnType<typeof resolveServer>>;

/** Looks up all that a server's spec refers to. Nothing is created until then, so a wrong one leaves nothing behind. */
export async function resolveServer(
  resolver: Resolver,
  project: Project,
  serverSpec: ServerSpec,
  image: GlanceImageRef | undefined,
) {
  const { references } = project;
  const { spec, zone } = serverSpec;
  const [imageId, flavorId, serverGroupId, metadataQuota, ports] = await Promise.all([
    image && resolver.at('image').existingId(image, references.image),
    resolver.at('flavor').existingId(spec.flavor, references.flavor),
    spec.serverGroup && resolver.at('serverGroup').existingId(spec.serverGroup, references.serverGroup),
    resolver.existing(references.metadataQuota()),
    Promise.all(portSpecsOf(spec).map((port, index) => portRequest(resolver.at(), project, serverSpec, port, index))),
    spec.sshKeyName && resolver.at('sshKeyName').existing(references.keyPair(spec.sshKeyName)),
    // Nova does not check the zone of an administrator's zone:host.
    zone && !zone.includes(':') && resolver.at('failureDomain').existing(references.zone(zone)),
  ]);
  const volumes = await volumeRequests(resolver, project, serverSpec, imageId);
  return { imageId, flavorId, serverGroupId, metadataQuota: metadataQuota ?? DEFAULT_METADATA_QUOTA, ports, volumes };
}
