// Which edits are allowed. This is not CEL, because CEL cannot tell a ClusterClass dry run from a real edit.
import { isDeepStrictEqual } from 'node:util';
import type { OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../index.js';
import { IN_PLACE } from '../in-place.js';
import { fieldOf, isList, isObject, objectsIn, type Path, valueAt } from '../json.js';
import type { FieldError } from './contents.js';
import type { Corrections } from './corrections.js';
import { recordedRegion } from './evidence.js';

/** `true` allows an edit, and a string refuses it. `false` leaves the decision to the rules for the field's parts. */
type Verdict = boolean | string;

/** The keys are fields. A field that is not listed cannot change. */
export type EditPolicy = Record<string, true | ((before: unknown, after: unknown) => Verdict)>;

const isBlank = (value: unknown) => value === undefined || value === '' || value === 0;
const setOnce = (before: unknown) => isBlank(before);

/** For an optional setting, or for what the controller fills in: `kubectl replace` clears that, and it is put back. */
const setOrCleared = (before: unknown, after: unknown) => isBlank(before) || isBlank(after);

/** For a flag whose absence means neither true nor false. */
const exact = (before: unknown, after: unknown) => before === after || 'cannot be changed';

const trueByDefault = (before: unknown, after: unknown) => exact(before ?? true, after ?? true);

/** Zones may be added, and one whose subnet has not been found may be corrected. */
function zoneSubnetsEdit(cluster: OpenStackCluster | undefined) {
  const found = cluster?.status?.network?.subnets?.map(({ failureDomain }): unknown => failureDomain) ?? [];
  return (before: unknown, after: unknown) => {
    const isKept = (item: unknown) => objectsIn(after).some((other) => isDeepStrictEqual(item, other));
    const lost = objectsIn(before).find((item) => found.includes(item.failureDomain) && !isKept(item));
    return !lost || `the subnet of zone ${String(lost.failureDomain)} is in use, so it cannot be changed or removed`;
  };
}

/** `region` is where the object's resources are. Setting that region explicitly is always allowed. */
function identityEdits(region: string | undefined): EditPolicy {
  return {
    identityRef: (before, after) =>
      after === undefined || (before === undefined && (!region || isBlank(valueAt(after, 'region')))),
    'identityRef.type': true,
    'identityRef.name': true,
    'identityRef.cloudName': true,
    'identityRef.region': (_, after) => Boolean(region) && after === region,
  };
}

/** A providerID must name the server in the status, even if it was cleared in between. */
function providerIdEdit(machine: OpenStackMachine) {
  const { spec, status } = machine;
  // A server that never finished building may have been replaced.
  const id = status?.instanceState === 'BUILD' ? undefined : status?.instanceID;
  if (!id) return setOrCleared;
  const regions = ['', spec.identityRef?.region ?? '', recordedRegion(machine) ?? ''];
  const right: unknown[] = regions.map((region) => `openstack://${region}/${id}`);
  return (before: unknown, after: unknown) => {
    if (before === after || isBlank(after)) return true;
    if (right.includes(before)) return false;
    return right.includes(after) || `must be ${String(right[1])}, which names this machine's server`;
  };
}

/** `machine` is absent for a template. */
export function machineEdits(machine?: OpenStackMachine): EditPolicy {
  const inPlace = [...IN_PLACE.machine, ...IN_PLACE.port.map((field) => `ports[].${field}`)];
  return {
    ...identityEdits(machine && recordedRegion(machine)),
    providerID: machine ? providerIdEdit(machine) : setOrCleared,
    ...Object.fromEntries(inPlace.map((field) => [field, true as const])),
    'ports[].trunk': exact,
    'ports[].adminStateUp': exact,
    'ports[].enablePortSecurity': exact,
    'ports[].propagateUplinkStatus': exact,
  };
}

export function poolEdits(pool: OpenStackFloatingIPPool): EditPolicy {
  return {
    ...identityEdits(recordedRegion(pool)),
    reclaimPolicy: true,
    floatingIPNetwork: true,
    maxIPs: true,
    preAllocatedFloatingIPs: true,
  };
}

/** `cluster` is absent for a template. */
export function clusterEdits(cluster?: OpenStackCluster): EditPolicy {
  const { spec, status } = cluster ?? {};
  const floatingIPs: unknown[] = [
    status?.apiServerManagedLoadBalancer?.ip,
    status?.apiServerVIP?.floatingIP,
    status?.apiServerFloatingIP?.ip,
  ];
  const namesOneOf = (ref: unknown, found: { id: string }[] = []) => found.some(({ id }) => id === valueAt(ref, 'id'));
  const filterName = (ref: unknown) => valueAt(ref, 'filter', 'name');
  const setOnceWithoutFloatingIP = (before: unknown) => spec?.apiServer?.enableFloatingIP === false && isBlank(before);
  return {
    ...identityEdits(status?.ownership?.region),
    tags: true,
    bastion: true,
    primarySubnet: true,
    labelPropagation: true,
    labelNodesWithHostID: true,
    workloadCloudConfig: true,
    workloadCleanup: true,
    controlPlaneLiveMigration: true,
    failureDomainSubnets: zoneSubnetsEdit(cluster),
    controlPlaneAvailabilityZones: true,
    controlPlaneOmitAvailabilityZone: true,
    controlPlaneEndpoint: (before, after) => setOrCleared(valueAt(before, 'host'), valueAt(after, 'host')),
    'controlPlaneEndpoint.port': setOrCleared,
    network: (_, after) => namesOneOf(after, status?.network && [status.network]),
    'subnets[]': (before, after) =>
      valueAt(before, 'filter') !== undefined &&
      (namesOneOf(after, status?.network?.subnets) ||
        (valueAt(after, 'filter') !== undefined && filterName(before) === filterName(after))),
    enableExternalNetwork: trueByDefault,
    'managedNetwork.enablePortSecurity': exact,
    'managedSubnets[].dnsNameservers': true,
    managedSecurityGroups: (before, after) => before === undefined || after !== undefined || 'cannot be removed',
    'managedServerGroups.controlPlane': setOnce,
    'managedServerGroups.workers': setOrCleared,
    'apiServer.enableFloatingIP': trueByDefault,
    'apiServer.floatingIP': (_, after) => floatingIPs.includes(after ?? ''),
    'apiServer.fixedIP': setOnceWithoutFloatingIP,
    'apiServer.port': setOnceWithoutFloatingIP,
    'apiServer.managedLoadBalancer.allowedCIDRs': true,
    'apiServer.managedLoadBalancer.additionalPorts': true,
    'apiServer.managedLoadBalancer.monitor': true,
    'apiServer.managedLoadBalancer.idleTimeoutSeconds': true,
    'apiServer.managedLoadBalancer.removeDeletingMembers': true,
  };
}

/** Go clients drop empty values when they write an object back, so these equal no value at all. */
const isEmpty = (value: unknown) => isBlank(value) || value === false;

export interface EditRules {
  edits: EditPolicy;
  corrections: Corrections;
}

/** `tooLate` says why the reference that contains `path` can no longer be corrected. */
export function* refusedEdits(
  rules: EditRules,
  before: unknown,
  after: unknown,
  path: Path = [],
  tooLate?: string,
): Iterable<FieldError> {
  const correction = rules.corrections[fieldOf(path)];
  const why = correction ? correction(path, after) : tooLate;
  if (correction && why === undefined) return;
  const fieldError = (message: string) => ({ path, message: why ? `${message}, since ${why}` : message });

  const rule = rules.edits[fieldOf(path)] ?? false;
  const verdict = typeof rule === 'function' ? rule(before, after) : rule;
  if (verdict === true) return;
  if (verdict !== false) {
    yield { path, message: verdict };
  } else if (isObject(before) || isObject(after)) {
    for (const key of Object.keys({ ...(isObject(before) && before), ...(isObject(after) && after) })) {
      yield* refusedEdits(rules, valueAt(before, key), valueAt(after, key), [...path, key], why);
    }
  } else if (isList(before) || isList(after)) {
    const [old, items] = [isList(before) ? before : [], isList(after) ? after : []];
    if (old.length !== items.length) yield fieldError('cannot gain or lose items');
    else
      for (const [index, item] of items.entries()) yield* refusedEdits(rules, old[index], item, [...path, index], why);
  } else if (before !== after && !(isEmpty(before) && isEmpty(after))) {
    yield fieldError('cannot be changed');
  }
}
