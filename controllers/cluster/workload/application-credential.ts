// The application credential of one cluster. Keystone shows a secret only once, so we choose it, and store it in the
// workload cluster before the create. A lost reply then loses nothing, and a move has nothing to carry.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { OpenStackCluster } from '../../../api/index.js';
import { deleteCommand } from '../../../cloud/blockers.js';
import { CREDENTIAL_KIND } from '../../../cloud/kinds/application-credentials.js';
import { digest, kindOfSlot, type SlotFilter } from '../../../cloud/ownership/mark.js';
import { UserError } from '../../../cloud/user-error.js';
import { OpenStackError } from '../../../openstack/errors.js';
import type { Scope } from '../../framework/context.js';
import type { ClusterScope } from '../scope.js';
import type { Workload } from './connection.js';
import { credentialsOf, USE_A_SECRET } from './credentials.js';
import { workloadNameOf } from './name.js';

/** The keys of the Secret. A stored format. */
const storedCredential = z.object({
  secret: z.string().regex(/^[\w-]{43}$/),
  'user-id': z.string().max(255),
  /** These two are what the spec asked for. */
  rotation: z.string(),
  roles: z.string(),
  /** Added once it exists, and before it is used. */
  id: z
    .string()
    .regex(/^[\w-]{1,64}$/)
    .optional(),
});
type Stored = z.infer<typeof storedCredential>;

export const isCredentialSlot: SlotFilter = (slot) => kindOfSlot(slot) === CREDENTIAL_KIND;

/** The slot follows from the secret, so a credential that is found in it has that secret. */
const suffixOf = (secret: string) => digest(secret, 12);
const slotOf = (secret: string) => `${CREDENTIAL_KIND}.${suffixOf(secret)}`;

/** Finds the credential that the spec asks for, or creates it. The one that it replaces is left for later. */
export async function ensureCredential(scope: ClusterScope, workload: Workload) {
  const { context, project, resources, call } = scope;
  const { applicationCredentials: cache } = project.caches;
  const { rotation, roles = [] } = credentialsOf(context.object);
  const user = await project.session.user(call);
  context.status.workloadCloudConfig = { ...context.status.workloadCloudConfig, userID: user.id };
  const wanted = { 'user-id': user.id, rotation: rotation ?? '', roles: JSON.stringify(roles.toSorted()) };

  let stored = storedCredential.safeParse(workload.credential.files).data;
  if (!stored || !(await isCurrent(scope, stored, wanted))) {
    assertMayCreate(user);
    await deleteUnused(scope, workload);
    stored = { ...wanted, secret: randomBytes(32).toString('base64url') };
    await workload.credential.write(stored);
  }

  const { secret } = stored;
  const slot = slotOf(secret);
  const body = () => ({
    secret,
    name: `${workloadNameOf(scope)}-${suffixOf(secret)}`,
    description: scope.names.description,
    roles: roles.length > 0 ? roles.map((name) => ({ name })) : undefined,
  });
  const { id } = await resources.ensure(cache, slot, { body }).catch(explainRefusal);
  if (stored.id !== id) await workload.credential.write({ ...stored, id });
  return { id, secret, slot };
}

/** The secret of a credential that has been deleted is never used again: it may have been revoked. */
async function isCurrent(scope: ClusterScope, stored: Stored, wanted: Omit<Stored, 'secret'>): Promise<boolean> {
  const { context, project, resources, call } = scope;
  const { applicationCredentials: cache } = project.caches;
  if (stored['user-id'] !== wanted['user-id']) {
    if (stored.id) warnOfLeftover(scope, stored.id, stored['user-id']);
    return false;
  }
  // A list from before a move would not show it.
  const exists = stored.id !== undefined && (await cache.get(stored.id, call)) !== undefined;
  const found = await resources.find(cache, slotOf(stored.secret));
  if (stored.id !== undefined && !exists)
    context.event('Repaired', `Application credential ${stored.id} had been deleted; replacing it`);
  const isRotated = wanted.rotation !== '' && wanted.rotation !== stored.rotation;
  return !isRotated && wanted.roles === stored.roles && (stored.id === undefined || found !== undefined);
}

/** Credentials must not pile up while cloud.conf cannot be written. */
async function deleteUnused(scope: ClusterScope, { cloudConfig }: Workload): Promise<void> {
  const all = await scope.resources.findAll(scope.project.caches.applicationCredentials);
  const text = cloudConfig.files['cloud.conf'] ?? '';
  const [inUse] = [...all].find(([, { id }]) => text.includes(id)) ?? [];
  await deleteCredentials(scope, inUse);
}

/** Deletes all of the cluster's credentials, except the one in the slot `keep`. */
export async function deleteCredentials({ resources, project }: Scope<OpenStackCluster>, keep?: string): Promise<void> {
  await resources.deleteAndForget(project.caches.applicationCredentials, (slot) => slot !== keep);
}

/** After `identityRef` has changed to another user, Keystone lets us neither read nor delete the former user's. */
export async function forgetOtherUsersCredentials(scope: Scope<OpenStackCluster>): Promise<void> {
  const { context, project, owned, call } = scope;
  const { userID, ...rest } = context.status.workloadCloudConfig ?? {};
  if (userID === undefined || userID === (await project.session.user(call)).id) return;
  for (const slot of owned.slots().filter(isCredentialSlot)) {
    warnOfLeftover(scope, owned.idOf(slot) ?? '', userID);
    owned.forget(slot);
  }
  context.status.workloadCloudConfig = rest;
}

function warnOfLeftover({ context, deps }: Scope<OpenStackCluster>, id: string, userId: string): void {
  const command = deleteCommand('application credential', id);
  const message = `application credential ${id} belongs to user ${userId}, whom identityRef no longer names, so it cannot be deleted from here; once it has been replaced, run as that user: ${command}`;
  deps.events.warning(context.object, 'CredentialLeftBehind', message);
}

export function assertMayCreate({ isRestricted }: { isRestricted: boolean }): void {
  if (!isRestricted) return;
  throw new UserError(
    'WorkloadCredentialsUnavailable',
    `the cluster's own credentials are a restricted application credential or a trust, which Keystone does not let create an application credential; give identityRef a password or an unrestricted application credential, or ${USE_A_SECRET}`,
  );
}

function explainRefusal(error: unknown): never {
  const isRefused = error instanceof OpenStackError && ['forbidden', 'invalid', 'notFound'].includes(error.kind);
  if (!isRefused) throw error;
  throw new UserError(
    'WorkloadCredentialsUnavailable',
    `cannot create an application credential: ${error.message.replace(/\.$/, '')}; correct what it names, or ${USE_A_SECRET}`,
  );
}

/** The delete step. A cluster that never had a credential asks Keystone nothing. */
export async function deleteWorkloadCredentials(scope: Scope<OpenStackCluster>): Promise<undefined> {
  const { context, owned } = scope;
  await forgetOtherUsersCredentials(scope);
  const { spec, status } = context.object;
  if (spec.workloadCloudConfig ?? status?.workloadCloudConfig ?? owned.hasAny(isCredentialSlot))
    await deleteCredentials(scope);
}
