import type { IdentityRef } from '../../api/index.js';
import * as api from '../../api/resources.js';
import { UserError } from '../../cloud/user-error.js';
import type { Projects } from '../../cloud/projects.js';
import { assertSameProject, ownerOf, recordOf } from '../../cloud/ownership/record.js';
import { isExternallyManaged } from '../../controllers/cluster/reconciler.js';
import { nameOfCluster } from '../../controllers/cluster/scope.js';
import { clusters as coreClusters, ipAddresses, PAUSED_ANNOTATION } from '../../controllers/kubernetes/other-kinds.js';
import { clusterNameOf, hasAnnotation, isDeleting, siblingKey } from '../../controllers/kubernetes/metadata.js';
import type { ManagedObject } from '../../controllers/kubernetes/managed-object.js';
import {
  isBeingTakenOver,
  isUnreleased,
  openStackServers,
  ownerUids,
  ORPHAN_ADVICE,
  orphanedRecords,
  wasCapos,
  type OpenStackServer,
} from '../../controllers/kubernetes/capo.js';
import { isCopy, planCluster } from '../../controllers/takeover/cluster.js';
import { planPool } from '../../controllers/takeover/pool.js';
import { planBastion, planMachine } from '../../controllers/takeover/server.js';
import { nameOf, AdoptionPlan, type Finding } from '../../controllers/takeover/adoption-plan.js';
import { OpenStackError } from '../../openstack/errors.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import { storedConfig, type Management } from '../shared/management.js';
import { call } from '../shared/session.js';
import { listStored, retiredVersions } from './stored.js';

const AT_ONCE = 8;

export interface Entry {
  /** `Kind namespace/name`. */
  object: string;
  verdict: 'adopt' | 'delete' | 'wait' | 'left' | 'gone' | 'blocked';
  /** The cloud resource, unless it is about the object as a whole. */
  resource?: { kind: string; id: string; name: string };
  why?: string;
}

interface Job {
  object: ManagedObject;
  identityRef: IdentityRef | undefined;
  look: (plan: AdoptionPlan) => Promise<void>;
}

export const titleOf = ({ kind, metadata }: KubeObject) => `${kind} ${keyOf(metadata)}`;
const isDue = (object: ManagedObject) => wasCapos(object) || isBeingTakenOver(object);
const clusterKey = (object: KubeObject) => siblingKey(object, clusterNameOf(object));

export async function findAll(management: Management, projects: Projects): Promise<Entry[]> {
  const { kube, namespace } = management;
  const entries = (await retiredVersions(kube)).map(({ definition, versions }): Entry => ({
    object: titleOf(definition),
    verdict: 'blocked',
    why: `objects may still be stored as ${versions.join(' and ')}; upgrade CAPO to v0.14, which migrates them`,
  }));
  if (entries.length > 0) return entries;

  const [clusters, machines, pools, records, addresses, owners] = await Promise.all([
    listStored(management, api.openStackClusters),
    listStored(management, api.openStackMachines),
    listStored(management, api.openStackFloatingIPPools),
    listStored(management, openStackServers),
    kube.list(ipAddresses, { namespace }, call.signal),
    kube.list(coreClusters, { namespace }, call.signal),
  ]);
  const byOwner = new Map(
    records.filter(isUnreleased).flatMap((record) => ownerUids(record).map((uid) => [uid, record])),
  );
  const namesakes = (record?: OpenStackServer) =>
    records.filter(({ metadata }) => metadata.name === record?.metadata.name);

  const jobs = [
    ...clusters
      .filter((each) => !isExternallyManaged(each))
      .map((cluster): Job => {
        const bastion = byOwner.get(cluster.metadata.uid);
        const key = siblingKey(cluster, nameOfCluster(cluster));
        const hasMachines = machines.some((machine) => machine.spec.providerID && clusterKey(machine) === key);
        const owner = owners.find(({ metadata }) => keyOf(metadata) === key);
        async function look(plan: AdoptionPlan) {
          if (isDue(cluster) && !isCopy(cluster, owner)) await planCluster(plan, { cluster, bastion, hasMachines });
          if (bastion) await planBastion(plan, cluster, bastion, namesakes(bastion));
        }
        return { object: cluster, identityRef: cluster.spec.identityRef, look };
      }),
    ...machines.map((machine): Job => {
      const record = byOwner.get(machine.metadata.uid);
      const identityRef =
        machine.spec.identityRef ?? clusters.find((each) => clusterKey(each) === clusterKey(machine))?.spec.identityRef;
      return {
        object: machine,
        identityRef,
        look: (plan) => planMachine(plan, machine, record, namesakes(record)),
      };
    }),
    ...pools.map((pool): Job => ({
      object: pool,
      identityRef: pool.spec.identityRef,
      look: (plan) => planPool(plan, pool, pools, addresses),
    })),
  ].filter(({ object }) => isDue(object) || byOwner.has(object.metadata.uid));

  const paused = new Set(owners.filter(({ spec }) => spec?.paused).map(({ metadata }) => keyOf(metadata)));
  const examine = async (job: Job): Promise<Entry[]> => {
    const { object } = job;
    const found = await planFor(management, projects, job);
    if (!hasAnnotation(object, PAUSED_ANNOTATION) && !paused.has(clusterKey(object))) return found;
    return [
      { object: titleOf(object), verdict: 'wait', why: 'it is paused, and is taken over once it is not' },
      ...found,
    ];
  };
  for (let start = 0; start < jobs.length; start += AT_ONCE)
    entries.push(...(await Promise.all(jobs.slice(start, start + AT_ONCE).map(examine))).flat());

  const unowned = orphanedRecords(records, [...clusters, ...machines]);
  return [
    ...entries,
    ...unowned.map((record): Entry => ({ object: titleOf(record), verdict: 'left', why: ORPHAN_ADVICE })),
  ];
}

async function planFor({ kube }: Management, projects: Projects, { object, identityRef, look }: Job): Promise<Entry[]> {
  try {
    if (!identityRef) throw new UserError('CredentialsNotFound', 'it has no OpenStackCluster to name its credentials');
    const project = await projects.open(await storedConfig(kube, object.metadata.namespace, identityRef), call);
    const record = recordOf(object);
    if (record) assertSameProject(record, project);
    const plan = new AdoptionPlan(project, call, record && ownerOf(object, record));
    await look(plan);
    return entriesOf(object, plan);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof OpenStackError)) throw error;
    return [{ object: titleOf(object), verdict: 'blocked', why: error.message }];
  }
}

function entriesOf(owner: KubeObject, { adoptions, findings }: AdoptionPlan): Entry[] {
  const object = titleOf(owner);
  const outgoing = isDeleting(owner);
  const verdicts: Record<Finding['verdict'], Entry['verdict']> = {
    left: 'left',
    gone: 'gone',
    undecided: 'wait',
    blocked: outgoing ? 'left' : 'blocked',
  };
  return [
    ...adoptions.map(({ cache, resource, blocker }): Entry => {
      const about = { object, resource: { kind: cache.kind.noun, id: resource.id, name: nameOf(resource) } };
      if (outgoing && (!blocker || blocker.removable)) return { ...about, verdict: 'delete' };
      if (!blocker) return { ...about, verdict: 'adopt' };
      return { ...about, verdict: blocker.lasting ? 'blocked' : 'wait', why: blocker.why };
    }),
    ...findings.map(({ verdict, noun, id, name, why }) => ({
      object,
      resource: { kind: noun, id, name },
      verdict: verdicts[verdict],
      why,
    })),
  ];
}
