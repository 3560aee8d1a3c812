// Acts on a survey. Every write can be repeated, and CAPO's own records go last, so a crash at any point loses nothing.
import { claimName } from '../../cloud/names.js';
import { few } from '../../cloud/user-error.js';
import { ipAddressClaims } from '../kubernetes/other-kinds.js';
import { editObject, hasFinalizer, isDeleting, referenceTo, withoutFinalizer } from '../kubernetes/metadata.js';
import { failed, waiting, type Outcome } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { openStackServers, ownerUids, SERVER_FINALIZER, type OpenStackServer } from '../kubernetes/capo.js';
import { subjectOf, type Remark, type Survey } from './adoption-plan.js';

const POLL_MS = 2000;

const tell = ({ noun, why, ...resource }: Remark) => `${subjectOf(noun, resource)}: ${why}`;

/**
 * Marks and records what the survey found, and returns what is in the way. What is `outgoing` is about to be deleted,
 * and nothing that can be left alone holds that up.
 */
export async function adopt(
  scope: Scope,
  { adoptions, remarks }: Survey,
  outgoing: boolean,
): Promise<Outcome | undefined> {
  const { pass, world, ledger, call } = scope;
  const having = (...verdicts: Remark['verdict'][]) =>
    remarks.filter(({ verdict }) => verdicts.includes(verdict)).map(tell);
  const [undecided] = having('undecided');
  if (undecided) return waiting('TakingOver', `waiting for ${undecided}`, POLL_MS);
  if (!outgoing && having('blocked').length > 0)
    return failed('TakeoverBlocked', `cannot adopt ${few(having('blocked'), 3)}`, POLL_MS);

  for (const { inventory, resource, slot, marked, hindrance } of adoptions) {
    const { kind } = inventory;
    const subject = subjectOf(kind.noun, resource);
    if (outgoing && hindrance?.removable) {
      // It will never take a mark, and it has passed every test that earns one.
      await kind.remove(resource, call);
      return waiting('Deleting', `waiting for ${subject} to be deleted`, POLL_MS);
    }
    if (hindrance?.lasting) return failed('TakeoverBlocked', `cannot mark ${subject}: ${hindrance.why}`, POLL_MS);
    if (hindrance) return waiting('TakingOver', `waiting for ${subject}: ${hindrance.why}`, POLL_MS);
    if (!marked) await kind.setMark?.(resource, { owner: ledger.owner, slot }, call);
    await inventory.read(resource.id, call);
    ledger.set(slot, resource.id);
  }
  pass.status.ownership = { ...pass.status.ownership, ...ledger.toStatus() };
  await pass.save();

  for (const text of having('left', 'blocked')) world.narrator.warn(pass.object, 'NotAdopted', `did not adopt ${text}`);
  const subjects = adoptions.map(({ inventory, resource }) => subjectOf(inventory.kind.noun, resource));
  if (subjects.length > 0) pass.note('Adopted', `Adopted from CAPO: ${few(subjects, 10)}`);
  return undefined;
}

/** The claim changes owner first, or the garbage collector would delete it, and the floating IP with it. */
export async function release({ pass, world, call }: Scope, record: OpenStackServer): Promise<void> {
  const { kube, caches } = world;
  const { name, namespace, uid } = record.metadata;
  const claim = await kube.get(ipAddressClaims, { namespace, name: claimName(name) }, call.signal);
  if (claim && ownerUids(claim).includes(uid)) {
    const others = claim.metadata.ownerReferences?.filter(
      (owner) => ![uid, pass.object.metadata.uid].includes(owner.uid),
    );
    const ownerReferences = [...(others ?? []), referenceTo(pass.object)];
    await editObject(kube, caches.claims, claim, { metadata: { ownerReferences } }, call.signal);
  }
  if (!isDeleting(record)) await kube.remove(openStackServers, record.metadata, call.signal);
  const going = await kube.get(openStackServers, record.metadata, call.signal);
  if (going?.metadata.uid !== uid || !hasFinalizer(going, SERVER_FINALIZER)) return;
  const finalizers = withoutFinalizer(going, SERVER_FINALIZER);
  await editObject(kube, caches.openStackServers, going, { metadata: { finalizers } }, call.signal);
}
