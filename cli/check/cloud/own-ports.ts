import { namesOf } from '../../../cloud/names.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { withMark } from '../../../cloud/ownership/mark.js';
import type { Project } from '../../../cloud/project.js';
import { desiredResources } from '../../../controllers/cluster/desired-resources.js';
import type { Port } from '../../../openstack/neutron.js';
import { call } from '../../shared/session.js';
import type { ClusterPlan } from '../plan.js';

/** Gives a test of whether a port belongs to one of these clusters already, as it does when a running one is checked. */
export async function ownPortTest(project: Project, clusters: ClusterPlan[]): Promise<(port: Port) => boolean> {
  const names = clusters.map(({ namespace, name }) => namesOf(namespace, name));
  const descriptions = [
    ...names.flatMap(({ description, portDescription }) => [description, portDescription]),
    ...clusters
      .flatMap(({ groups }) => groups.flatMap(({ machine }) => machine.spec.ports ?? []))
      .flatMap(({ description }) => description ?? []),
  ];
  const hasBalancer = clusters.some(
    ({ infrastructure }) => infrastructure && desiredResources(infrastructure.spec, true).loadBalancer,
  );
  const balancers = hasBalancer ? await unlessForbidden(project.caches.loadBalancers.kind.list(call)) : [];
  const vipPorts = (balancers ?? [])
    .filter(({ name }) => names.some(({ loadBalancer }) => loadBalancer === name))
    .map(({ vip_port_id }) => vip_port_id);
  return ({ id, description }) => vipPorts.includes(id) || descriptions.includes(withMark(description, undefined));
}
