import { groupBy } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import type { Project } from '../../cloud/project.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { listMarked, type Marked } from '../shared/marked.js';
import { call } from '../shared/session.js';

/** The lists of one project, which all of a cluster's objects share. */
export interface ProjectView {
  project: Project;
  /** By owner. */
  marked: Record<string, Marked[] | undefined>;
  /** Those with a mark, whoever owns them. */
  securityGroups: CloudResource[];
  /** With those that have no mark. They are listed only if they are asked for. */
  floatingIps: () => Promise<FloatingIp[]>;
}

export async function viewOf(project: Project): Promise<ProjectView> {
  const all = await listMarked(project);
  return {
    project,
    marked: groupBy(all, ({ owner }) => owner),
    securityGroups: all.flatMap(({ kind, resource }) => (kind === project.caches.securityGroups.kind ? resource : [])),
    floatingIps: once(() => project.caches.floatingIps.kind.list(call)),
  };
}
