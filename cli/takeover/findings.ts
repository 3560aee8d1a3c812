import type { IdentityRef } from '../../api/index.js';
import * as api from '../../api/resources.js';
import { Problem } from '../../cloud/user-error.js';
import type { Projects } from '../../cloud/projects.js';
import { assertSameProject, ownerOf, recordOf } from '../../cloud/ownership/record.js';
import { isExternallyManaged } from '../../controllers/cluster/reconciler.js';
import { nameOfCluster } from '../../controllers/cluster/scope.js';
import { clusters as coreClusters, ipAddresses, PAUSED_ANNOTATION } from '../../controllers/kubernetes/other-kinds.js';
import { clusterNameOf, hasAnnotation, isDeleting, siblingKey } from '../../controllers/kubernetes/metadata.js';
import type { Reconciled } from '../../controllers/kubernetes/managed-object.js';
import {
  isUnderWay,
  isUnreleased,
  openStackServers,
  ownerUids,
  STRAY_ADVICE,
  strays,
  wasCapos,
  type OpenStackServer,
} from '../../controllers/kubernetes/capo.js';
import { isCopy, surveyCluster } from '../../controllers/takeover/cluster.js';
import { surveyPool } from '../../controllers/takeover/pool.js';
import { surveyBastion, surveyMachine } from '../../controllers/takeover/server.js';
import { nameOf, Survey, type Remark } from '../../controllers/takeover/adoption-plan.js';
import { OpenStackError } from '../../openstack/errors.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import { storedConfig, type Management } from '../shared/management.js';
import { call } from '../shared/session.js';
import { listStored, retiredVersions } from './stored.js';

const AT_ONCE = 8;

export interface Finding {
  /** `Kind namespace/name`. */
  object: string;
  verdict: 'adopt' | 'delete' | 'wait' | 'left' | 'gone' | 'blocked';
  /** The cloud resource, unless it is about the object as a whole. */
  resource?: { kind: string; id: string; name: string };
  why?: string;
}

interface Job {
  object: Reconciled;
  identityRef: IdentityRef | undefined;
  look: (survey: Survey) => Promise<void>;
}

export const titleOf = ({ kind, metadata }: KubeObject) => `${kind} ${keyOf(metadata)}`;
const isDue = (object: Reconciled) => wasCapos(object) || isUnderWay(object);
const clusterKey = (object: KubeObject) => siblingKey(object, clusterNameOf(object));

export async function findAll(management: Management, projects: Projects): Promise<Finding[]> {
  const { kube, namespace } = management;
  const findings = (await retiredVersions(kube)).map(({ definition, versions }): Finding => ({
    object: titleOf(definition),
    verdict: 'blocked',
    why: `objects may still be stored as ${versions.join(' and ')}; upgrade CAPO to v0.14, which migrates them`,
  }));
  if (findings.length > 0) return findings;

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
        const inhabited = machines.some((machine) => machine.spec.providerID && clusterKey(machine) === key);
        const owner = owners.find(({ metadata }) => keyOf(metadata) === key);
        async function look(survey: Survey) {
          if (isDue(cluster) && !isCopy(cluster, owner)) await surveyCluster(survey, { cluster, bastion, inhabited });
          if (bastion) await surveyBastion(survey, cluster, bastion, namesakes(bastion));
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
        look: (survey) => surveyMachine(survey, machine, record, namesakes(record)),
      };
    }),
    ...pools.map((pool): Job => ({
      object: pool,
      identityRef: pool.spec.identityRef,
      look: (survey) => surveyPool(survey, pool, pools, addresses),
    })),
  ].filter(({ object }) => isDue(object) || byOwner.has(object.metadata.uid));

  const paused = new Set(owners.filter(({ spec }) => spec?.paused).map(({ metadata }) => keyOf(metadata)));
  const examine = async (job: Job): Promise<Finding[]> => {
    const { object } = job;
    const found = await surveyOf(management, projects, job);
    if (!hasAnnotation(object, PAUSED_ANNOTATION) && !paused.has(clusterKey(object))) return found;
    return [
      { object: titleOf(object), verdict: 'wait', why: 'it is paused, and is taken over once it is not' },
      ...found,
    ];
  };
  for (let start = 0; start < jobs.length; start += AT_ONCE)
    findings.push(...(await Promise.all(jobs.slice(start, start + AT_ONCE).map(examine))).flat());

  const unowned = strays(records, [...clusters, ...machines]);
  return [
    ...findings,
    ...unowned.map((record): Finding => ({ object: titleOf(record), verdict: 'left', why: STRAY_ADVICE })),
  ];
}

async function surveyOf(
  { kube }: Management,
  projects: Projects,
  { object, identityRef, look }: Job,
): Promise<Finding[]> {
  try {
    if (!identityRef) throw new Problem('CredentialsNotFound', 'it has no OpenStackCluster to name its credentials');
    const project = await projects.open(await storedConfig(kube, object.metadata.namespace, identityRef), call);
    const record = recordOf(object);
    if (record) assertSameProject(record, project);
    const survey = new Survey(project, call, record && ownerOf(object, record));
    await look(survey);
    return findingsOf(object, survey);
  } catch (error) {
    if (!(error instanceof Problem || error instanceof OpenStackError)) throw error;
    return [{ object: titleOf(object), verdict: 'blocked', why: error.message }];
  }
}

function findingsOf(owner: KubeObject, { adoptions, remarks }: Survey): Finding[] {
  const object = titleOf(owner);
  const outgoing = isDeleting(owner);
  const verdicts: Record<Remark['verdict'], Finding['verdict']> = {
    left: 'left',
    gone: 'gone',
    undecided: 'wait',
    blocked: outgoing ? 'left' : 'blocked',
  };
  return [
    ...adoptions.map(({ inventory, resource, hindrance }): Finding => {
      const about = { object, resource: { kind: inventory.kind.noun, id: resource.id, name: nameOf(resource) } };
      if (outgoing && (!hindrance || hindrance.removable)) return { ...about, verdict: 'delete' };
      if (!hindrance) return { ...about, verdict: 'adopt' };
      return { ...about, verdict: hindrance.lasting ? 'blocked' : 'wait', why: hindrance.why };
    }),
    ...remarks.map(({ verdict, noun, id, name, why }) => ({
      object,
      resource: { kind: noun, id, name },
      verdict: verdicts[verdict],
      why,
    })),
  ];
}
