import { chunk } from 'es-toolkit/array';
import { assertSameProject, ownerOf, recordOf } from '../../cloud/ownership/record.js';
import type { Projects } from '../../cloud/projects.js';
import { UserError } from '../../cloud/user-error.js';
import { OWNER_KINDS } from '../../controllers/kinds.js';
import { createInformers, isPaused, type Informers } from '../../controllers/kubernetes/informers.js';
import { isDeleting } from '../../controllers/kubernetes/metadata.js';
import { AdoptionPlan, nameOf, type Finding } from '../../controllers/takeover/adoption-plan.js';
import { ORPHAN_ADVICE, orphanedRecords } from '../../controllers/takeover/orphaned-records.js';
import type { DueTakeover } from '../../controllers/takeover/steps.js';
import { OpenStackError } from '../../openstack/errors.js';
import { systemClock } from '../../runtime/clock.js';
import type { Informer } from '../../runtime/informer.js';
import { titleOf, type KubeObject } from '../../runtime/objects.js';
import { storedConfig, type Management } from '../shared/management.js';
import { call, log } from '../shared/session.js';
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

export async function findAll(management: Management, projects: Projects): Promise<Entry[]> {
  const entries = (await retiredVersions(management.kube)).map(({ definition, versions }): Entry => ({
    object: titleOf(definition),
    verdict: 'blocked',
    why: `objects may still be stored as ${versions.join(' and ')}; upgrade CAPO to v0.14, which migrates them`,
  }));
  if (entries.length > 0) return entries;

  const informers = await listObjects(management);
  const jobs = OWNER_KINDS.flatMap((kind) => kind.dueTakeovers(informers));
  const examine = async (job: DueTakeover): Promise<Entry[]> => {
    const found = await planFor(management, projects, job);
    const why = 'it is paused, and is taken over once it is not';
    return isPaused(informers, job.object) ? [{ object: titleOf(job.object), verdict: 'wait', why }, ...found] : found;
  };
  for (const batch of chunk(jobs, AT_ONCE)) entries.push(...(await Promise.all(batch.map(examine))).flat());

  for (const record of orphanedRecords(informers))
    entries.push({ object: titleOf(record), verdict: 'left', why: ORPHAN_ADVICE });
  return entries;
}

/** Informers that are filled once and never started, so that the controllers' own planners can read them. */
async function listObjects(management: Management): Promise<Informers> {
  const { kube, namespace } = management;
  const informers = createInformers(kube, { clock: systemClock, log });
  type Filled = Pick<Informer<KubeObject>, 'resource' | 'observe'>;
  const ours: Filled[] = [...OWNER_KINDS.map((kind) => kind.informerOf(informers)), informers.openStackServers];
  const others: Filled[] = [informers.clusters, informers.addresses];
  for (const informer of ours)
    for (const object of await listStored(management, informer.resource)) informer.observe(object);
  for (const informer of others)
    for (const object of await kube.list(informer.resource, { namespace }, call.signal)) informer.observe(object);
  return informers;
}

async function planFor({ kube }: Management, projects: Projects, job: DueTakeover): Promise<Entry[]> {
  const { object, identityRef, planners } = job;
  try {
    if (!identityRef) throw new UserError('CredentialsNotFound', 'it has no OpenStackCluster to name its credentials');
    const project = await projects.open(await storedConfig(kube, object.metadata.namespace, identityRef), call);
    const record = recordOf(object);
    if (record) assertSameProject(record, project);
    const entries = [];
    for (const planner of planners) {
      const plan = new AdoptionPlan(project, call, record && ownerOf(object, record), isDeleting(object));
      await planner(plan);
      entries.push(...entriesOf(object, plan));
    }
    return entries;
  } catch (error) {
    if (!(error instanceof UserError || error instanceof OpenStackError)) throw error;
    return [{ object: titleOf(object), verdict: 'blocked', why: error.message }];
  }
}

function entriesOf(owner: KubeObject, { adoptions, findings, isDeleting }: AdoptionPlan): Entry[] {
  const object = titleOf(owner);
  const verdicts: Record<Finding['verdict'], Entry['verdict']> = {
    left: 'left',
    gone: 'gone',
    undecided: 'wait',
    blocked: isDeleting ? 'left' : 'blocked',
  };
  return [
    ...adoptions.map(({ cache, resource, blocker }): Entry => {
      const about = { object, resource: { kind: cache.kind.noun, id: resource.id, name: nameOf(resource) } };
      if (isDeleting && (!blocker || blocker.removable)) return { ...about, verdict: 'delete' };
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
