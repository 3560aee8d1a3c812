// Which edits are allowed. This is not CEL, because CEL cannot tell a ClusterClass dry run from a real edit.
import type { ClusterStatus } from '../index.js';
import { fieldOf, isList, isObject, type Path, valueAt } from '../json.js';
import type { Problem } from './contents.js';

/** `true` allows an edit and a string refuses it; with `false` the field must stay as it is, or its parts decide. */
type Verdict = boolean | string;

/** By field. Whatever is not listed cannot change. */
export type EditPolicy = Record<string, true | ((before: unknown, after: unknown) => Verdict)>;

const isBlank = (value: unknown) => value === undefined || value === '' || value === 0;
const setOnce = (before: unknown) => isBlank(before);

/** `kubectl replace` clears what the controller filled in, and the controller puts it back. */
const setOrCleared = (before: unknown, after: unknown) => isBlank(before) || isBlank(after);

/** For a flag whose absence means neither true nor false. */
const exact = (before: unknown, after: unknown) => before === after || 'cannot be changed';

const trueByDefault = (before: unknown, after: unknown) => exact(before ?? true, after ?? true);

const identity: EditPolicy = {
  identityRef: (before, after) => before === undefined || after === undefined,
  'identityRef.type': true,
  'identityRef.name': true,
  'identityRef.cloudName': true,
};

export const machineEdits: EditPolicy = {
  ...identity,
  providerID: setOrCleared,
  tags: true,
  serverMetadata: true,
  'ports[].tags': true,
  'ports[].allowedAddressPairs': true,
  'ports[].trunk': exact,
  'ports[].adminStateUp': exact,
  'ports[].enablePortSecurity': exact,
  'ports[].propagateUplinkStatus': exact,
};

export const poolEdits: EditPolicy = {
  ...identity,
  reclaimPolicy: true,
  floatingIPNetwork: true,
  maxIPs: true,
  preAllocatedFloatingIPs: true,
};

export function clusterEdits(floatingIPEnabled: boolean, status: ClusterStatus | undefined): EditPolicy {
  const floatingIPs: unknown[] = [
    status?.apiServerManagedLoadBalancer?.ip,
    status?.apiServerVIP?.floatingIP,
    status?.apiServerFloatingIP?.ip,
  ];
  const namesOneOf = (ref: unknown, found: { id: string }[] = []) => found.some(({ id }) => id === valueAt(ref, 'id'));
  const filterName = (ref: unknown) => valueAt(ref, 'filter', 'name');
  const setOnceWithoutFloatingIP = (before: unknown) => !floatingIPEnabled && isBlank(before);
  return {
    ...identity,
    tags: true,
    bastion: true,
    primarySubnet: true,
    labelPropagation: true,
    labelNodesWithHostID: true,
    controlPlaneAvailabilityZones: true,
    controlPlaneOmitAvailabilityZone: true,
    controlPlaneEndpoint: (before, after) => setOrCleared(valueAt(before, 'host'), valueAt(after, 'host')),
    'controlPlaneEndpoint.port': setOrCleared,
    network: (_, after) => namesOneOf(after, status?.network && [status.network]),
    'subnets[]': (before, after) =>
      valueAt(before, 'filter') !== undefined &&
      (namesOneOf(after, status?.network?.subnets) ||
        (!isBlank(filterName(before)) && filterName(before) === filterName(after))),
    enableExternalNetwork: trueByDefault,
    'managedNetwork.enablePortSecurity': exact,
    'managedSubnets[].dnsNameservers': true,
    managedSecurityGroups: (before, after) => before === undefined || after !== undefined || 'cannot be removed',
    'managedServerGroups.controlPlane': setOnce,
    'managedServerGroups.workers': setOnce,
    'apiServer.enableFloatingIP': trueByDefault,
    'apiServer.floatingIP': (_, after) => !isBlank(after) && floatingIPs.includes(after),
    'apiServer.fixedIP': setOnceWithoutFloatingIP,
    'apiServer.port': setOnceWithoutFloatingIP,
    'apiServer.managedLoadBalancer.allowedCIDRs': true,
    'apiServer.managedLoadBalancer.additionalPorts': true,
    'apiServer.managedLoadBalancer.monitor': true,
  };
}

/** Go clients drop empty values when they write an object back, so these equal no value at all. */
const isEmpty = (value: unknown) => isBlank(value) || value === false;

export function* refusedEdits(policy: EditPolicy, before: unknown, after: unknown, path: Path = []): Iterable<Problem> {
  const rule = policy[fieldOf(path)] ?? false;
  const verdict = typeof rule === 'function' ? rule(before, after) : rule;
  if (verdict === true) return;
  if (verdict !== false) {
    yield { path, message: verdict };
  } else if (isObject(before) || isObject(after)) {
    for (const key of Object.keys({ ...(isObject(before) && before), ...(isObject(after) && after) })) {
      yield* refusedEdits(policy, valueAt(before, key), valueAt(after, key), [...path, key]);
    }
  } else if (isList(before) || isList(after)) {
    const [old, items] = [isList(before) ? before : [], isList(after) ? after : []];
    if (old.length !== items.length) yield { path, message: 'cannot gain or lose items' };
    else for (const [index, item] of items.entries()) yield* refusedEdits(policy, old[index], item, [...path, index]);
  } else if (before !== after && !(isEmpty(before) && isEmpty(after))) {
    yield { path, message: 'cannot be changed' };
  }
}
