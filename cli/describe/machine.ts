// An OpenStackMachine's part of the tree.
import type { OpenStackMachine } from '../../api/index.js';
import { claimName } from '../../cloud/names.js';
import { MACHINE_SLOTS as slots } from '../../controllers/machine/scope.js';
import { howToReplaceMachine } from '../../controllers/resources/server/spec.js';
import { expectedOfMachine, shouldBeComplete } from './expected.js';
import { withFloatingIp } from './floating-ip.js';
import { withoutProblems, type Node } from './node.js';
import type { ClusterObjects } from './objects.js';
import type { ProjectView } from './project-view.js';
import { checkServer, portIdsOf } from './server.js';
import { entriesOf, nest } from './tree.js';

export async function resourcesOfMachine(
  machine: OpenStackMachine,
  { infrastructure: cluster, controlPlane, addresses, pools }: ClusterObjects,
  view: ProjectView,
): Promise<Node[]> {
  const { metadata, spec } = machine;
  const isComplete = shouldBeComplete(machine);
  const expected = isComplete ? expectedOfMachine(machine, slots) : [];
  const replace = howToReplaceMachine(machine);
  const found = await entriesOf(machine, view, expected, () => `it is not made again, so ${replace}`);
  if (!isComplete) return nest(found).map(withoutProblems);

  const role = controlPlane.includes(machine) ? 'controlplane' : 'worker';
  const entries = await checkServer(view, found, { spec, slots, role, cluster: { status: {}, ...cluster }, replace });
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
