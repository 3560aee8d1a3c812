import { detached, MANAGER_REPAIRS, missing, NOT_OURS, type Node } from './node.js';
import type { ProjectView } from './project-view.js';
import { entryOf, resourceOf, type Entry } from './tree.js';

export interface ExpectedAddress {
  slot: string;
  /** Absent if only the slot leads to it. */
  address: string | undefined;
  networkId: string | undefined;
  /** It should lead to one of these ports, unless there are none. */
  portIds: string[];
  /** What they are, for a message. */
  target: string;
}

/** Adds the floating IP to the entries, or checks the one that is there. It need not be ours. */
export async function withFloatingIp(view: ProjectView, entries: Entry[], wanted: ExpectedAddress): Promise<Entry[]> {
  const { slot, address, networkId, portIds, target } = wanted;
  const cache = view.project.caches.floatingIps;
  const inSlot = entries.filter((each) => each.slot === slot);
  const own = inSlot.find(({ found, node }) => found && (!address || node.name === address));
  const found =
    resourceOf(own, cache) ??
    (address ? (await view.floatingIps()).find((each) => each.floating_ip_address === address) : undefined);
  const gone = inSlot.find((each) => !each.found);

  const check = (): Node => {
    if (!found) {
      const advice = address
        ? `to get it back, you or the cloud's operator can run: openstack floating ip create --project ${view.project.id} --floating-ip-address ${address} ${networkId ?? 'NETWORK'}`
        : MANAGER_REPAIRS;
      return missing({ kind: cache.kind.noun, name: address ?? '', id: gone?.node.id }, advice);
    }
    const plain = own?.node ?? entryOf(slot, cache.kind, found).node;
    const node = own || cache.kind.markOf(found) ? plain : { ...plain, state: NOT_OURS };
    if (portIds.length === 0 || portIds.includes(found.port_id)) return node;
    const advice = found.port_id
      ? `port ${found.port_id} has it; if that can do without it, run: openstack floating ip unset --port ${found.id}`
      : MANAGER_REPAIRS;
    return detached(node, target, advice);
  };
  return [...entries.filter((each) => each !== own && each !== gone), { slot, node: check() }];
}
