// An OpenStackMachine's part of the tree.
import type { OpenStackMachine } from '../../api/index.js';
import { claimName } from '../../cloud/names.js';
import { MACHINE_SLOTS as slots } from '../../controllers/machine/scope.js';
import { expectedOfMachine, shouldBeComplete } from './expected.js';
import { withFloatingIp } from './floating-ip.js';
import { withoutProblems, type Node } from './node.js';
import type { ClusterObjects } from './objects.js';
import type { ProjectView } from './project-view.js';
import { checkServer, portIdsOf } from './server.js';
import { entriesOf, nest } from './tree.js';

const REPLACE = 'delete the Machine to replace it';

export async function resourcesOfMachine(
  machine: OpenStackMachine,
  { infrastructure: cluster, controlPlane, addresses, pools }: ClusterObjects,
  view: ProjectView,
): Promise<Node[]> {
  const { metadata, spec } = machine;
  const isComplete = shouldBeComplete(machine);
  const expected = isComplete ? expectedOfMachine(machine, slots) : [];
  const found = await entriesOf(machine, view, expected, () => `it is not made again, so ${REPLACE}`);
  if (!isComplete) return nest(found).map(withoutProblems);

  const group = controlPlane.includes(machine)
    ? cluster.status?.controlPlaneSecurityGroup
    : cluster.status?.workerSecurityGroup;
  const entries = checkServer(view, found, { spec, slots, groupId: group?.id, replace: REPLACE });
  const address = spec.floatingIPPoolRef && addresses.get(claimName(metadata.name));
  if (!address) return nest(entries);
  const pool = pools.find((each) => each.metadata.name === spec.floatingIPPoolRef?.name);
  return nest(
    await withFloatingIp(view, entries, {
      slot: 'floatingip',
      address,
      networkId: pool?.status?.floatingIPNetwork?.id,
      portIds: portIdsOf(entries, view.project),
      target: 'its server',
    }),
  );
}
