// What a cluster will create, and a machine's spec may name before it exists.
import { valueAt, type Path } from '../../../api/json.js';
import { normalCidr } from '../../../cloud/ip.js';
import { namesOf } from '../../../cloud/names.js';
import { desiredResources } from '../../../controllers/cluster/desired-resources.js';
import type { ClusterPlan } from '../plan.js';

/** Stands for the id of a cluster's network that is not known yet. */
export const FUTURE_NETWORK = '00000000-0000-0000-0000-000000000000';

/** Whether the reference at `path` is to something that the cluster will create, and that cannot be found beforehand. */
export function isCreatedByCluster(
  { namespace, name, infrastructure }: ClusterPlan,
  spec: object,
  path: Path,
): boolean {
  if (!infrastructure) return false;
  const { subnets, securityGroups } = desiredResources(infrastructure.spec, true);
  const names = namesOf(namespace, name);
  const created = [
    ...(subnets.length > 0 ? [names.network] : []),
    ...securityGroups.map((role) => names.securityGroup(role)),
  ];
  const [wantedName, cidr] = ['name', 'cidr'].map((key) => valueAt(spec, ...path, 'filter', key));
  if (typeof cidr === 'string' && subnets.some((subnet) => normalCidr(subnet.cidr) === normalCidr(cidr))) return true;
  return created.some((each) => each === wantedName);
}
