// Turns a machine's volumes into the bodies that create them, looking up what they refer to.
import type { DesiredTags } from '../../../cloud/tags/select.js';
import { volumeDescription, volumeName } from '../../../cloud/names.js';
import type { Project } from '../../../cloud/project.js';
import { planItems } from '../../../cloud/tags/plan.js';
import { VOLUME_METADATA_QUOTA } from '../../../cloud/tags/apply.js';
import type { Resolver } from '../../../cloud/lookup/resolver.js';
import { volumeSpecsOf, zoneNameOf, type ServerSpec } from './spec.js';

export type VolumeRequest = Awaited<ReturnType<typeof volumeRequests>>[number];

export function desiredVolumeTags({ desiredTags }: ServerSpec): DesiredTags {
  return { labels: desiredTags.labels, tags: [] };
}

export async function volumeRequests(
  parent: Resolver,
  { references }: Project,
  serverSpec: ServerSpec,
  imageId: string | undefined,
) {
  const { name: server, spec } = serverSpec;
  const metadata = planItems({ metadata: {} }, desiredVolumeTags(serverSpec), VOLUME_METADATA_QUOTA - 1).setMetadata;
  return Promise.all(
    volumeSpecsOf(spec).map(async ({ name, root, path, sizeGiB, type, availabilityZone }) => {
      const zone = availabilityZone?.from === 'Machine' ? zoneNameOf(serverSpec) : availabilityZone?.name;
      const resolver = parent.at(...path);
      if (type) await resolver.at('type').unconfirmed(references.volumeType(type), 'volume type');
      if (zone) await resolver.at('availabilityZone').unconfirmed(references.volumeZone(zone), 'availability zone');
      const body = {
        name: volumeName(server, name),
        description: volumeDescription(server, root),
        size: sizeGiB,
        volume_type: type === '' ? undefined : type,
        availability_zone: zone,
        imageRef: root ? imageId : undefined,
        metadata,
      };
      return { device: name, body, resolver };
    }),
  );
}
