// Cluster API's IPAM contract: each IPAddressClaim is answered with an IPAddress of the same name.
import { openStackFloatingIPPools } from '../../api/resources.js';
import { few } from '../../cloud/user-error.js';
import { byAge, keyOf, type OwnerReference } from '../../runtime/objects.js';
import { setConditions, writeStatus } from '../../runtime/status.js';
import { CLUSTER_NAME_LABEL, ipAddresses, type IPAddress, type IPAddressClaim } from '../kubernetes/other-kinds.js';
import { editorOf, finalizerOf, hasFinalizer, hasMovedAway, isDeleting } from '../kubernetes/metadata.js';
import { waiting, type Result } from '../framework/result.js';
import { CLAIM_FINALIZER } from '../resources/server/pool-address.js';
import { isActive, missingClusterOf } from './claim-cluster.js';
import { blockingReferenceTo, completedOwners } from '../kubernetes/owner-references.js';
import { handedOut, releaseWhere, takeAddress, type PoolScope } from './addresses.js';

const POOL_FINALIZER = finalizerOf(openStackFloatingIPPools);
const ADDRESS_FINALIZER = `${POOL_FINALIZER}/delete-floating-ip`;

function claimsOf({ deps: { informers }, context }: PoolScope): IPAddressClaim[] {
  return informers.claims.byIndex('pool', keyOf(context.object.metadata)).sort(byAge);
}

export async function answerClaims(scope: PoolScope): Promise<undefined> {
  const { deps, context, call } = scope;
  const { kube, informers } = deps;
  const open = claimsOf(scope).filter((claim) => isActive(informers, claim) && !isDeleting(claim));
  const addressOf = (claim: IPAddressClaim) => informers.addresses.get(keyOf(claim.metadata));
  let existing: IPAddress[] | undefined;

  // Those that have an address come first, so that a failure to allocate holds up none of them.
  const waitingForAddress = open.filter((claim) => !addressOf(claim) && !missingClusterOf(informers, claim));
  for (let claim of [...open.filter(addressOf), ...waitingForAddress]) {
    claim = await editorOf(kube, informers.claims, call.signal).addFinalizer(claim, POOL_FINALIZER);
    const address = addressOf(claim);
    if (address) {
      const ownerReferences = completedOwners(address, ownersOfAddress(scope, claim));
      if (ownerReferences)
        await editorOf(kube, informers.addresses, call.signal).patch(address, { metadata: { ownerReferences } });
    } else {
      // Asked of the API server, since a stale cache would hand out one address twice.
      existing ??= await kube.list(ipAddresses, { namespace: context.object.metadata.namespace }, call.signal);
      const { name } = claim.metadata;
      if (!existing.some(({ metadata }) => metadata.name === name))
        existing.push(await handOut(scope, claim, existing));
    }
    await reportAddress(scope, claim);
  }
}

function ownersOfAddress({ context }: PoolScope, claim: IPAddressClaim): OwnerReference[] {
  return [blockingReferenceTo(claim, true), blockingReferenceTo(context.object, false)];
}

async function handOut(scope: PoolScope, claim: IPAddressClaim, existing: IPAddress[]): Promise<IPAddress> {
  const { deps, call } = scope;
  const { name, namespace, labels } = claim.metadata;
  const address = await takeAddress(scope, new Set(existing.map(({ spec }) => spec.address)));
  const body = {
    metadata: {
      name,
      namespace,
      labels: { [CLUSTER_NAME_LABEL]: labels?.[CLUSTER_NAME_LABEL] },
      finalizers: [ADDRESS_FINALIZER],
      ownerReferences: ownersOfAddress(scope, claim),
    },
    spec: { address, prefix: 32, claimRef: { name }, poolRef: claim.spec.poolRef },
  };
  return deps.informers.addresses.observe(await deps.kube.create(ipAddresses, body, call.signal));
}

async function reportAddress({ deps, call }: PoolScope, claim: IPAddressClaim): Promise<void> {
  const { name, generation } = claim.metadata;
  const ready = { type: 'Ready', status: 'True', reason: 'Ready', message: '' } as const;
  const conditions = setConditions(claim.status?.conditions, [ready], generation, deps.clock.now());
  const status = { ...claim.status, conditions, addressRef: { name } };
  await writeStatus(deps.kube, deps.informers.claims, claim, status, call.signal);
}

/** Only the end of a claim frees an address. Its absence does not: it may be on its way from another cluster. */
export async function reclaimAddresses(scope: PoolScope): Promise<undefined> {
  const { deps, context, owned, call } = scope;
  const { kube, informers } = deps;
  const free = async (address: IPAddress) => {
    const handedOn = handedOut(scope).some(
      ({ metadata, spec }) => spec.address === address.spec.address && metadata.uid !== address.metadata.uid,
    );
    if (context.object.spec.reclaimPolicy === 'Delete' && !handedOn)
      await releaseWhere(scope, ({ floating_ip_address }) => floating_ip_address === address.spec.address);
    await editorOf(kube, informers.addresses, call.signal).removeFinalizer(address, ADDRESS_FINALIZER);
    await kube.remove(ipAddresses, address.metadata, call.signal);
  };

  // While a machine holds its claim, its server still has the address.
  for (const claim of claimsOf(scope)) {
    if (!isActive(informers, claim) || !isDeleting(claim) || hasFinalizer(claim, CLAIM_FINALIZER)) continue;
    const address = await kube.get(ipAddresses, claim.metadata, call.signal);
    if (address) await free(address);
    await editorOf(kube, informers.claims, call.signal).removeFinalizer(claim, POOL_FINALIZER);
  }
  // A create of ours that is applied late leaves an address whose claim has come and gone.
  const mayHaveOrphans = isDeleting(context.object) || owned.pending.hasEdits;
  for (const address of handedOut(scope)) {
    const claim = { namespace: address.metadata.namespace, name: address.spec.claimRef.name };
    if (!hasFinalizer(address, ADDRESS_FINALIZER) || hasMovedAway(address) || informers.claims.get(keyOf(claim)))
      continue;
    const mayBeOrphan = mayHaveOrphans || isDeleting(address);
    if (mayBeOrphan && !(await kube.get(informers.claims.resource, claim, call.signal))) await free(address);
  }
}

/** A create that is applied after its claim has come and gone leaves an address that `Delete` does not mean to keep. */
export async function deleteUnwantedAddresses(scope: PoolScope): Promise<undefined> {
  const { deps, context, owned } = scope;
  if (context.object.spec.reclaimPolicy !== 'Delete' || owned.pending.isEmpty) return;
  if (claimsOf(scope).some(({ metadata }) => !deps.informers.addresses.get(keyOf(metadata)))) return;
  const claimed = handedOut(scope).map(({ spec }) => spec.address);
  await releaseWhere(
    scope,
    ({ floating_ip_address, port_id }, slot) =>
      owned.pending.has(slot) && !port_id && !claimed.includes(floating_ip_address),
  );
}

export async function waitForClaims({ deps, context, call }: PoolScope): Promise<Result | undefined> {
  const { name, namespace } = context.object.metadata;
  const { kube, informers } = deps;
  const claims = await kube.list(informers.claims.resource, { namespace }, call.signal);
  const addresses = await kube.list(ipAddresses, { namespace }, call.signal);
  const holds = (object: IPAddress | IPAddressClaim) =>
    object.spec.poolRef.name === name &&
    [POOL_FINALIZER, ADDRESS_FINALIZER].some((finalizer) => hasFinalizer(object, finalizer));
  const names = new Set([...claims, ...addresses].filter(holds).map(({ metadata }) => metadata.name));
  return names.size > 0
    ? waiting('WaitingForClaims', `waiting for the claims on this pool to be deleted: ${few([...names].sort())}`)
    : undefined;
}
