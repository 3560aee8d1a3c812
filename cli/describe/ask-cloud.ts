// Opens each object's project, and builds the tree of its resources.
import { memoize } from 'es-toolkit/function';
import type { IdentityRef, OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Project } from '../../cloud/project.js';
import { assertSameProject, recordOf } from '../../cloud/ownership/record.js';
import { isDeleting } from '../../controllers/kubernetes/metadata.js';
import { messageOf } from '../../runtime/errors.js';
import { localConfigs, storedConfig, type Management } from '../shared/management.js';
import type { CloudFlags } from '../shared/options.js';
import { call, withProjects } from '../shared/session.js';
import { resourcesOfCluster } from './cluster.js';
import type { Description } from './draw.js';
import { resourcesOfMachine } from './machine.js';
import { unownedNetworksOf } from './network.js';
import { asWarning, withoutProblems, type Node } from './node.js';
import type { ClusterObjects } from './objects.js';
import { viewOf, type ProjectView } from './project-view.js';
import { entriesOf, nest, recordedEntries } from './tree.js';

type ClusterObject = OpenStackCluster | OpenStackMachine | OpenStackFloatingIPPool;
type OpenProject = (ref: IdentityRef, region: string | undefined) => Promise<Project>;
type Tree = Pick<Description, 'resources' | 'cloudErrors'>;

const STATES = { True: 'Ready', False: 'NotReady', Unknown: 'Unknown' };

export async function askCloud({ kube }: Management, objects: ClusterObjects, flags: CloudFlags): Promise<Tree> {
  const local = flags.osCloud === undefined ? undefined : await localConfigs(flags.osCloud, flags);
  const { namespace } = objects.infrastructure.metadata;
  const stored = memoize((ref: IdentityRef) => storedConfig(kube, namespace, ref), {
    getCacheKey: (ref) => JSON.stringify(ref),
  });
  return withProjects((projects) =>
    lookUp(objects, async (ref, region) => projects.open(local ? local(region) : await stored(ref), call)),
  );
}

/** Lists each kind once per project. An outage is only a warning, since it is often why the user is asking. */
async function lookUp(objects: ClusterObjects, open: OpenProject): Promise<Tree> {
  const { infrastructure, pools, machines } = objects;
  const errors = new Set<string>();
  const sharedView = memoize(viewOf);

  async function childrenOf(object: ClusterObject, read: (view: ProjectView) => Promise<Node[]>): Promise<Node[]> {
    const record = recordOf(object);
    // A cluster that something else manages has no record, but its status names resources.
    if (!record && !(object === infrastructure && infrastructure.status?.network)) return [];
    try {
      const ref = object.spec.identityRef ?? infrastructure.spec.identityRef;
      const project = await open(ref, record?.region ?? ref.region);
      if (record) assertSameProject(record, project);
      return await read(await sharedView(project));
    } catch (error) {
      errors.add(messageOf(error));
      const own = nest(recordedEntries(object));
      return object === infrastructure ? [...(await unownedNetworksOf(infrastructure, own)), ...own] : own;
    }
  }
  async function rootOf(object: ClusterObject, read: (view: ProjectView) => Promise<Node[]>): Promise<Node> {
    const state = STATES[conditionOf(object, 'Ready')?.status ?? 'Unknown'];
    // With a damaged ownership record, there are not even recorded ids to show.
    const children = await childrenOf(object, read).catch((error: unknown) => {
      errors.add(`${object.kind}/${object.metadata.name}: ${messageOf(error)}`);
      return [];
    });
    return { kind: object.kind, name: object.metadata.name, state, children };
  }

  const resources = await Promise.all([
    rootOf(infrastructure, (view) => resourcesOfCluster(objects, view)),
    ...pools.map((pool) => rootOf(pool, (view) => resourcesOfPool(pool, view))),
    ...machines.map((machine) => rootOf(machine, (view) => resourcesOfMachine(machine, objects, view))),
  ]);
  return { resources, cloudErrors: [...errors] };
}

/** A pool may serve other clusters too. An address that one of our machines misses is blocking there. */
async function resourcesOfPool(pool: OpenStackFloatingIPPool, view: ProjectView): Promise<Node[]> {
  const entries = await entriesOf(pool, view, [], () => 'if a machine had it, delete that Machine to replace it');
  return nest(entries).map(isDeleting(pool) ? withoutProblems : asWarning);
}
