// The cloud resources of a cluster's objects, as the cloud has them now.
import type { OpenStackCluster } from '../../api/index.js';
import type { Project } from '../../cloud/project.js';
import { ownerOf, recordOf, type Owner } from '../../cloud/ownership/record.js';
import { nameOf, stateOf, type Marked } from '../shared/marked.js';
import { call } from '../shared/session.js';

export interface Node {
  kind: string;
  name: string;
  id?: string;
  state: string;
  children: Node[];
}

/** A project, and its marked resources by owner. */
export interface ProjectResources {
  project: Project;
  marked: Record<string, Marked[]>;
}

export const MISSING = 'MISSING';

const ORDER = [
  'network',
  'subnet',
  'router',
  'securitygroup',
  'loadbalancer',
  'servergroup',
  'server',
  'port',
  'trunk',
  'volume',
  'floatingip',
];
const PARENTS: Record<string, string> = { subnet: 'network', port: 'server', volume: 'server', trunk: 'port' };

type NodeWithSlot = Node & { slot: string };

/** If the cloud could not be read, this returns only the ids that the object has recorded. */
export async function resourcesOf(object: Owner, view: ProjectResources | undefined): Promise<Node[]> {
  const record = recordOf(object);
  if (!record) return [];
  const found = await Promise.all(
    (view?.marked[ownerOf(object, record)] ?? []).map((each) => nodeOf(each, view?.project)),
  );
  const unlisted = Object.entries(record.resources ?? {}).filter(([, id]) => !found.some((node) => node.id === id));
  const recorded = await Promise.all(
    unlisted.map(async ([slot, id]): Promise<NodeWithSlot> => {
      const kind = view?.project.cacheOf(slot)?.kind;
      // A resource that is missing from the list may still exist.
      const resource = await kind?.get(id, call);
      if (kind && resource) return nodeOf({ slot, kind, resource }, view.project);
      return { slot, kind: kind?.noun ?? kindOf(slot), name: '', id, state: kind ? MISSING : '?', children: [] };
    }),
  );
  return nest([...found, ...recorded]);
}

/** The resources that the cluster uses but does not own. */
export function unownedResourcesOf({ status }: OpenStackCluster, own: Node[]): Node[] {
  const node = (kind: string, used: { id: string; name: string } | undefined, children: Node[] = []): Node[] =>
    used && !own.some(({ id }) => id === used.id)
      ? [{ kind, name: used.name, id: used.id, state: 'not ours', children }]
      : [];
  const subnets = status?.network?.subnets?.flatMap((subnet) => node('subnet', subnet));
  return [
    ...node('external network', status?.externalNetwork),
    ...node('network', status?.network, subnets),
    ...node('router', status?.router),
  ];
}

async function nodeOf({ slot, kind, resource }: Omit<Marked, 'owner'>, project?: Project): Promise<NodeWithSlot> {
  const address = 'cidr' in resource ? resource.cidr : 'vip_address' in resource ? resource.vip_address : undefined;
  const name = typeof address === 'string' ? `${nameOf(resource)} (${address})` : nameOf(resource);
  const children = kind === project?.caches.loadBalancers.kind ? await listenersOf(project, resource.id) : [];
  return { slot, kind: kind.noun, name, id: resource.id, state: stateOf(resource), children };
}

async function listenersOf({ api: { octavia } }: Project, balancerId: string): Promise<Node[]> {
  const node = (kind: string, name: string, resource: { id: string }, children: Node[] = []): Node => ({
    kind,
    name,
    id: resource.id,
    state: stateOf(resource),
    children,
  });
  const listeners = await octavia.listeners.list({ loadbalancer_id: balancerId }, call);
  return Promise.all(
    listeners.map(async (listener) => {
      const members = listener.default_pool_id ? await octavia.members(listener.default_pool_id).list({}, call) : [];
      const children = members.map((member) => node('member', member.address, member));
      return node('listener', `port ${listener.protocol_port}`, listener, children);
    }),
  );
}

function kindOf(slot: string): string {
  return slot.split('.', 1)[0] ?? '';
}

/** Builds the tree from the slots' names: `trunk.0` goes under `port.0`, and that goes under `server`. */
function nest(nodes: NodeWithSlot[]): Node[] {
  const rank = ({ slot }: NodeWithSlot): number => ORDER.indexOf(kindOf(slot));
  const entries = nodes
    .toSorted((a, b) => rank(a) - rank(b) || a.slot.localeCompare(b.slot))
    .map(({ slot, ...node }) => ({ slot, node }));
  const qualifiers = (slot: string): string => `${slot.slice(kindOf(slot).length)}.`;
  const roots: Node[] = [];
  for (const { slot, node } of entries) {
    const parent = entries.find(
      (other) => kindOf(other.slot) === PARENTS[kindOf(slot)] && qualifiers(slot).startsWith(qualifiers(other.slot)),
    );
    (parent?.node.children ?? roots).push(node);
  }
  return roots;
}
