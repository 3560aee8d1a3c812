// A server's floating IP from an IPAM pool, which is asked for with an IPAddressClaim.
import type { MachineSpec } from '../../../api/index.js';
import { GROUP, openStackClusters } from '../../../api/resources.js';
import { claimName } from '../../../cloud/names.js';
import { UserError } from '../../../cloud/user-error.js';
import type { Port } from '../../../openstack/neutron.js';
import { hasStatus } from '../../../runtime/errors.js';
import { sameJson } from '../../../runtime/status.js';
import { openStackClusterOf } from '../../kubernetes/informers.js';
import { attach, watchAddress } from '../floating-ip.js';
import {
  CLUSTER_NAME_LABEL,
  ipAddressClaims,
  WATCH_FILTER_LABEL,
  type IPAddressClaim,
} from '../../kubernetes/other-kinds.js';
import { editorOf, hasFinalizer, isDeleting, referenceTo, siblingKey } from '../../kubernetes/metadata.js';
import { blockingReferenceTo, completedOwners, isSameOwner } from '../../kubernetes/owner-references.js';
import { done, waiting, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { howToReplace, type ServerScope } from './spec.js';
import { findPorts, portsInUse } from './ports.js';

export const CLAIM_FINALIZER = `openstackmachine.${GROUP}/ip-claim`;

function cachedClaim({ deps, context }: Scope, server: string): IPAddressClaim | undefined {
  return deps.informers.claims.get(siblingKey(context.object, claimName(server)));
}

/** The address that the pool has handed out, if it has. */
export function poolAddressOf(scope: Scope, server: string): string | undefined {
  const claim = cachedClaim(scope, server);
  if (!claim) return undefined;
  // A pool does not answer again a claim that the garbage collector deleted after a restore. Its address is still held.
  const name = claim.status?.addressRef?.name ?? (isDeleting(claim) ? claim.metadata.name : undefined);
  return scope.deps.informers.addresses.get(siblingKey(claim, name))?.spec.address;
}

/** Claims an address from the pool that the spec names, and waits for the answer. */
export async function ensureClaim(scope: ServerScope): Promise<Result | undefined> {
  const { name, spec } = scope.serverSpec;
  const pool = spec.floatingIPPoolRef;
  if (!pool) return undefined;
  const claim = cachedClaim(scope, name) ?? (await createClaim(scope));
  const address = poolAddressOf(scope, name);
  if (claim && !address && !sameJson(claim.spec.poolRef, poolRefOf(spec))) {
    // A claim cannot be changed, so a corrected reference needs a new one.
    await releasePoolAddress(scope, name);
    return waiting('WaitingForIPAMProvider', `waiting for claim ${claimName(name)} on the earlier pool to be deleted`);
  }
  if (claim && isOwnClaim(scope, claim)) await completeOwner(scope, claim);
  if (!address) {
    const why = claim?.status?.conditions?.find(({ type }) => type === 'Ready')?.message;
    return waiting(
      'WaitingForIPAMProvider',
      `waiting for ${pool.kind} ${pool.name} to answer claim ${claimName(name)}${why ? `: ${why}` : ''}`,
    );
  }
  return done;
}

/** Attaches the address that the pool has handed out to one of the server's ports. */
export async function attachPoolAddress(scope: ServerScope, wasAttached: boolean): Promise<Result | undefined> {
  const { serverSpec } = scope;
  const address = serverSpec.spec.floatingIPPoolRef && poolAddressOf(scope, serverSpec.name);
  if (!address) return undefined;
  const floatingIp = await watchAddress(scope, address);
  if (!floatingIp && scope.context.provisioned) {
    const { id, name } = scope.project;
    throw new UserError(
      'ResourceDeleted',
      `the pool's floating IP ${address} is not in project ${name}; if it has been deleted, ${howToReplace(scope)}, or ask the cloud's operator to run this with the pool's network: openstack floating ip create --project ${id} --floating-ip-address ${address} NETWORK`,
    );
  }
  if (!floatingIp) {
    throw new UserError(
      'FloatingIPError',
      `the pool's address ${address} is no floating IP of project ${scope.project.name}; use a pool in this project`,
    );
  }
  const idsOf = (ports: (Port | undefined)[]) => ports.flatMap((port) => port?.id ?? []);
  const from = idsOf(await findPorts(scope, serverSpec));
  await attach(scope, floatingIp, idsOf(await portsInUse(scope)), { from, wasAttached });
  return done;
}

const poolRefOf = ({ floatingIPPoolRef }: MachineSpec) => ({ apiGroup: GROUP, ...floatingIPPoolRef });

/** A restore may strip a claim of its owners. A copy of an OpenStackCluster has the same name for its bastion's claim. */
function isOwnClaim({ deps, context: { object } }: Scope, claim: IPAddressClaim): boolean {
  const owners = claim.metadata.ownerReferences ?? [];
  if (owners.length > 0) return owners.some((owner) => isSameOwner(owner, referenceTo(object)));
  const isCopy =
    object.kind === openStackClusters.kind &&
    openStackClusterOf(deps.informers, object)?.metadata.uid !== object.metadata.uid;
  return hasFinalizer(claim, CLAIM_FINALIZER) && !isCopy;
}

async function completeOwner({ deps, context, call }: Scope, claim: IPAddressClaim): Promise<void> {
  const ownerReferences = completedOwners(claim, [blockingReferenceTo(context.object, true)]);
  if (ownerReferences)
    await editorOf(deps.kube, deps.informers.claims, call.signal).patch(claim, { metadata: { ownerReferences } });
}

async function createClaim({ deps, context, call, serverSpec }: ServerScope): Promise<IPAddressClaim | undefined> {
  const { name, spec, names } = serverSpec;
  const { namespace, labels = {} } = context.object.metadata;
  const body = {
    metadata: {
      namespace,
      name: claimName(name),
      labels: { [CLUSTER_NAME_LABEL]: names.cluster, [WATCH_FILTER_LABEL]: labels[WATCH_FILTER_LABEL] },
      ownerReferences: [blockingReferenceTo(context.object, true)],
      finalizers: [CLAIM_FINALIZER],
    },
    spec: { clusterName: names.cluster, poolRef: poolRefOf(spec) },
  };
  try {
    return deps.informers.claims.observe(await deps.kube.create(ipAddressClaims, body, call.signal));
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    return undefined;
  }
}

/** For when the ports are gone, so that the pool never hands on an address that is still attached. */
export async function releasePoolAddress(scope: Scope, server: string): Promise<void> {
  const { deps, context, call } = scope;
  const { kube, informers } = deps;
  const { namespace } = context.object.metadata;
  // Asked of the API server: a claim that the cache has yet to show would keep its finalizer for ever.
  const claim = await kube.get(ipAddressClaims, { namespace, name: claimName(server) }, call.signal);
  if (!claim || !isOwnClaim(scope, claim)) return;
  await editorOf(kube, informers.claims, call.signal).removeFinalizer(claim, CLAIM_FINALIZER);
  if (!isDeleting(claim)) await kube.remove(ipAddressClaims, claim.metadata, call.signal);
}
