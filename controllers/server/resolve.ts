import { isOutcome, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import { portSpecsOf, type Blueprint } from './blueprint.js';
import { findImage } from './image.js';
import { portRequest } from './port-request.js';
import { volumeRequests } from './volume-request.js';

export type Resolved = Exclude<Awaited<ReturnType<typeof resolve>>, Outcome>;

/** Every reference is looked up before anything is created. */
export async function resolve({ pass, project }: Scope, blueprint: Blueprint, managedGroupId: string | undefined) {
  const { references } = project;
  const { spec, zone } = blueprint;
  const [image, flavor, group, metadataQuota, ports] = await inOrder([
    findImage(pass, project, spec.image),
    references.flavor(spec.flavor),
    spec.serverGroup && references.serverGroup(spec.serverGroup),
    references.metadataQuota(),
    inOrder(portSpecsOf(spec).map((port, index) => portRequest(project, blueprint, port, index))),
    spec.sshKeyName && references.keyPair(spec.sshKeyName),
    // An administrator may write zone:host.
    zone && !zone.includes(':') && references.zone(zone),
  ]);
  if (isOutcome(image)) return image;
  const volumes = await volumeRequests(project, blueprint, image.id);
  return {
    imageId: image.id,
    flavorId: flavor.id,
    serverGroupId: group?.id ?? managedGroupId,
    metadataQuota,
    ports,
    volumes,
  };
}

/** Like Promise.all, but of several failures it is always the same one that is reported. */
async function inOrder<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  for (const result of await Promise.allSettled(work)) if (result.status === 'rejected') throw result.reason;
  return Promise.all(work);
}
