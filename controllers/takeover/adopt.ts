// Carries out an adoption plan. Every write can be repeated, and CAPO's records go last, so a crash loses nothing.
import { claimName } from '../../cloud/names.js';
import { few } from '../../cloud/user-error.js';
import { ipAddressClaims } from '../kubernetes/other-kinds.js';
import { editorOf, isDeleting, referenceTo } from '../kubernetes/metadata.js';
import { failed, waitingForCloud, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { openStackServers, ownerUids, SERVER_FINALIZER, type OpenStackServer } from '../kubernetes/capo.js';
import { subjectOf, type Finding, type AdoptionPlan } from './adoption-plan.js';

const POLL_MS = 2000;

const describeFinding = ({ noun, why, ...resource }: Finding) => `${subjectOf(noun, resource)}: ${why}`;

/** Marks and records the plan's resources. Returns what is in the way, if anything is. */
export async function adopt(scope: Scope, plan: AdoptionPlan): Promise<Result | undefined> {
  const { adoptions, findings } = plan;
  const { context, deps, owned, call } = scope;
  const having = (...verdicts: Finding['verdict'][]) =>
    findings.filter(({ verdict }) => verdicts.includes(verdict)).map(describeFinding);
  const [undecided] = having('undecided');
  if (undecided) return waitingForCloud('TakingOver', `waiting for ${undecided}`, 'that resource', POLL_MS);
  if (!plan.isDeleting && having('blocked').length > 0)
    return failed('TakeoverBlocked', `cannot adopt ${few(having('blocked'), 3)}`, POLL_MS);

  for (const { cache, resource, slot, marked, blocker } of adoptions) {
    const { kind } = cache;
    const subject = subjectOf(kind.noun, resource);
    if (plan.isDeleting && blocker?.removable) {
      // It will never take a mark, and it has passed every test that earns one.
      await kind.remove(resource, call);
      return waitingForCloud('Deleting', `waiting for ${subject} to be deleted`, 'that resource', POLL_MS);
    }
    if (blocker?.lasting) return failed('TakeoverBlocked', `cannot adopt ${subject}: ${blocker.why}`, POLL_MS);
    if (blocker)
      return waitingForCloud('TakingOver', `waiting for ${subject}: ${blocker.why}`, 'that resource', POLL_MS);
    if (!marked) await kind.setMark?.(resource, { owner: owned.owner, slot }, call);
    await cache.read(resource.id, call);
    owned.set(slot, resource.id);
  }
  await context.saveStatus();

  for (const text of having('left', 'blocked'))
    deps.events.warning(context.object, 'NotAdopted', `did not adopt ${text}`);
  const subjects = adoptions.map(({ cache, resource }) => subjectOf(cache.kind.noun, resource));
  if (subjects.length > 0) context.event('Adopted', `Adopted from CAPO: ${few(subjects, 10)}`);
  return undefined;
}

/** The claim changes owner first, or the garbage collector would delete it, and the floating IP with it. */
export async function deleteOpenStackServer({ context, deps, call }: Scope, record: OpenStackServer): Promise<void> {
  const { kube, informers } = deps;
  const { name, namespace, uid } = record.metadata;
  const claim = await kube.get(ipAddressClaims, { namespace, name: claimName(name) }, call.signal);
  if (claim && ownerUids(claim).includes(uid)) {
    const others = claim.metadata.ownerReferences?.filter(
      (owner) => ![uid, context.object.metadata.uid].includes(owner.uid),
    );
    const ownerReferences = [...(others ?? []), referenceTo(context.object)];
    await editorOf(kube, informers.claims, call.signal).patch(claim, { metadata: { ownerReferences } });
  }
  if (!isDeleting(record)) await kube.remove(openStackServers, record.metadata, call.signal);
  const going = await kube.get(openStackServers, record.metadata, call.signal);
  if (going?.metadata.uid === uid)
    await editorOf(kube, informers.openStackServers, call.signal).removeFinalizer(going, SERVER_FINALIZER);
}
