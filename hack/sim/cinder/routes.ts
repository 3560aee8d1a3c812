import { ok, type Routes } from '../call.js';
import { quotaRoute } from '../quotas.js';
import { attachmentRoutes } from './attachments.js';
import { snapshotRoutes } from './snapshots.js';
import { volumeRoutes } from './volumes.js';

export const cinderRoutes: Routes = {
  ...volumeRoutes,
  ...attachmentRoutes,
  ...snapshotRoutes,
  'GET /types': ({ region }) => ok({ volume_types: region.settings.volumeTypes.map((name) => ({ id: name, name })) }),
  'GET /os-availability-zone': ({ region }) =>
    ok({
      availabilityZoneInfo: region.settings.volumeZones.map((zoneName) => ({
        zoneName,
        zoneState: { available: true },
      })),
    }),
  'GET /limits'({ region, projectId }) {
    const absolute = {
      maxTotalVolumes: region.limit(projectId, 'volumes'),
      maxTotalVolumeGigabytes: region.limit(projectId, 'gigabytes'),
      totalVolumesUsed: region.volumes.count('project_id', projectId),
      totalGigabytesUsed: region.account(projectId).gigabytes,
    };
    return ok({ limits: { rate: [], absolute } });
  },
  ...quotaRoute('/os-quota-sets', 'quota_set'),
};
