import { claimName } from '../../cloud/names.js';
import { recordOf } from '../../cloud/ownership/record.js';
import { generationIn } from '../../controllers/cluster/bastion-generation.js';
import { BASTION_ADDRESS_SLOT } from '../../controllers/cluster/bastion.js';
import { howToReplaceBastion, slotsOf } from '../../controllers/resources/server/spec.js';
import { withFloatingIp } from './floating-ip.js';
import { asWarning, MANAGER_REPAIRS, missing, withoutProblems } from './node.js';
import type { ClusterObjects } from './objects.js';
import type { ProjectView } from './project-view.js';
import { checkServer, portIdsOf } from './server.js';
import type { Entry } from './tree.js';

export const REPLACE_BASTION = howToReplaceBastion();

export const isOfBastion = (slot: string) => slot === BASTION_ADDRESS_SLOT || generationIn(slot) !== undefined;

/** Takes the bastion's entries. The cluster works without it, so all that is wrong with it is a warning. */
export async function checkBastion(
  view: ProjectView,
  found: Entry[],
  { infrastructure: cluster, names, addresses }: ClusterObjects,
): Promise<Entry[]> {
  const { bastion: status, externalNetwork } = cluster.status ?? {};
  const spec = cluster.spec.bastion?.enabled ? cluster.spec.bastion.spec : undefined;
  // Without a record, it is CAPO's or another manager's, and is not among the entries.
  if (!spec || !status?.id || status.state === 'BUILD' || !recordOf(cluster))
    return found.map((entry) => ({ ...entry, node: withoutProblems(entry.node) }));

  const server = found.find(({ node }) => node.id === status.id);
  const slots = slotsOf(server && generationIn(server.slot));
  const replace = howToReplaceBastion(status.id);
  const gone = missing({ kind: 'server', name: names.bastion, id: status.id }, MANAGER_REPAIRS);
  let entries = server?.found
    ? await checkServer(view, found, { spec, slots, role: 'bastion', cluster: { status: {}, ...cluster }, replace })
    : [...found.filter((entry) => entry !== server), { slot: slots.server, node: gone }];
  const address = spec.floatingIPPoolRef ? addresses.get(claimName(names.bastion)) : status.floatingIP;
  if (address) {
    entries = await withFloatingIp(view, entries, {
      slot: BASTION_ADDRESS_SLOT,
      address,
      networkId: externalNetwork?.id,
      portIds: portIdsOf(entries, view.project),
      target: 'the bastion',
    });
  }
  return entries.map((entry) => ({ ...entry, node: asWarning(entry.node) }));
}
