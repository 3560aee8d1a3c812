import { isMetadataPort } from './neutron/metadata-port.js';
import type { Region } from './region.js';
import type { Row } from './table.js';

export const KINDS = [
  ...['servers', 'serverGroups', 'volumes', 'networks', 'subnets', 'routers', 'ports', 'trunks', 'securityGroups'],
  ...['rules', 'floatingIPs', 'loadBalancers', 'listeners', 'pools', 'members', 'monitors'],
] as const;

/** A copy of a row, with the name of its table. */
export type Resource = Row & { kind: (typeof KINDS)[number]; region: string };

export function resourcesOf(region: Region, projectId: string): Resource[] {
  const defaults = region.securityGroups.by('default', projectId);
  const given = new Set<Row>([
    ...defaults,
    ...defaults.flatMap(({ id }) => region.rules.by('security_group_id', id)),
    ...region.ports.by('project_id', projectId).filter(isMetadataPort),
  ]);
  return KINDS.flatMap((kind) => {
    const rows: Row[] = region[kind].by('project_id', projectId);
    return rows.filter((row) => !given.has(row)).map((row) => ({ kind, region: region.name, ...structuredClone(row) }));
  });
}
