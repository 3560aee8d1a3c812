// The resources in an object's slots, as the cloud has them now.
import { kindOfSlot } from '../../cloud/ownership/mark.js';
import { ownerOf, recordOf, type Owner } from '../../cloud/ownership/record.js';
import type { ResourceCache } from '../../cloud/cache/resource-cache.js';
import type { CloudResource, Kind } from '../../cloud/resource-kind.js';
import { nameOf } from '../shared/marked.js';
import { call } from '../shared/session.js';
import type { Expected } from './expected.js';
import { missing, nodeOf, UNSEEN, type Node } from './node.js';
import type { ProjectView } from './project-view.js';

/** What each kind of slot is called, in the order in which they are shown. */
export const NOUNS = new Map([
  ['network', 'network'],
  ['subnet', 'subnet'],
  ['router', 'router'],
  ['securitygroup', 'security group'],
  ['loadbalancer', 'load balancer'],
  ['servergroup', 'server group'],
  ['server', 'server'],
  ['port', 'port'],
  ['trunk', 'trunk'],
  ['volume', 'volume'],
  ['floatingip', 'floating IP'],
]);
const ORDER = [...NOUNS.keys()];
const PARENTS: Record<string, string> = { subnet: 'network', port: 'server', volume: 'server', trunk: 'port' };

export interface Entry {
  slot: string;
  node: Node;
  /** Absent if it is missing. */
  found?: { kind: Kind<CloudResource>; resource: CloudResource };
}

const nounOf = (slot: string): string => NOUNS.get(kindOfSlot(slot)) ?? kindOfSlot(slot);

/** For when the cloud cannot be asked. */
export function recordedEntries(object: Owner): Entry[] {
  return Object.entries(recordOf(object)?.resources ?? {}).map(([slot, id]) => ({
    slot,
    node: { kind: nounOf(slot), name: '', id, state: UNSEEN, children: [] },
  }));
}

/** All that has the object's mark, is in its record, or is `expected`. `adviceFor` says what to do about a missing one. */
export async function entriesOf(
  object: Owner,
  { project, marked }: ProjectView,
  expected: Expected[],
  adviceFor: (slot: string) => string,
): Promise<Entry[]> {
  const record = recordOf(object);
  if (!record) return [];
  const listed = marked[ownerOf(object, record)] ?? [];
  const recorded = Object.entries(record.resources ?? {}).map(([slot, id]) => {
    return { slot, id, name: expected.find((each) => each.slot === slot)?.name ?? '' };
  });
  const unlisted = [
    ...recorded.filter(({ id }) => !listed.some(({ resource }) => resource.id === id)),
    ...expected.filter(({ slot }) => ![...recorded, ...listed].some((each) => each.slot === slot)),
  ];
  const others = unlisted.map(async ({ slot, id, name }): Promise<Entry> => {
    const kind = project.cacheOf(slot)?.kind;
    // A resource that is missing from the list may still exist.
    const resource = id ? await kind?.get(id, call) : undefined;
    if (kind && resource) return entryOf(slot, kind, resource);
    const node = { kind: nounOf(slot), name, id };
    return { slot, node: kind ? missing(node, adviceFor(slot)) : { ...node, state: UNSEEN, children: [] } };
  });
  return [...listed.map(({ slot, kind, resource }) => entryOf(slot, kind, resource)), ...(await Promise.all(others))];
}

export function entryOf(slot: string, kind: Kind<CloudResource>, resource: CloudResource): Entry {
  const address = 'cidr' in resource ? resource.cidr : 'vip_address' in resource ? resource.vip_address : undefined;
  const name = typeof address === 'string' ? `${nameOf(resource)} (${address})` : nameOf(resource);
  return { slot, node: nodeOf(kind.noun, name, resource), found: { kind, resource } };
}

/** The entry's resource, if it is of this cache's kind. */
export function resourceOf<R extends CloudResource>(
  entry: Entry | undefined,
  cache: Pick<ResourceCache<R>, 'kind'>,
): R | undefined {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- this very kind has read the resource
  return entry?.found?.kind === cache.kind ? (entry.found.resource as R) : undefined;
}

/** Builds the tree from the slots' names: `trunk.0` goes under `port.0`, and that goes under `server`. */
export function nest(all: Entry[]): Node[] {
  const rank = ({ slot }: Entry): number => ORDER.indexOf(kindOfSlot(slot));
  const entries = all.toSorted((a, b) => rank(a) - rank(b) || a.slot.localeCompare(b.slot));
  const qualifiers = (slot: string): string => `${slot.slice(kindOfSlot(slot).length)}.`;
  const roots: Node[] = [];
  for (const { slot, node } of entries) {
    const parent = entries.find(
      (other) =>
        kindOfSlot(other.slot) === PARENTS[kindOfSlot(slot)] && qualifiers(slot).startsWith(qualifiers(other.slot)),
    );
    (parent?.node.children ?? roots).push(node);
  }
  return roots;
}
