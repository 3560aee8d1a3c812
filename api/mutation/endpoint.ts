import { type JsonObject, putDeep, valueAt } from '../json.js';

/**
 * Restores an endpoint that an update has cleared, as `kubectl replace` does. Status has no copy of it, so we could not
 * refuse a different endpoint later, and the controller would replace a DNS name with an address.
 */
export function keepEndpoint(object: JsonObject, old: JsonObject): void {
  const at = ['spec', 'controlPlaneEndpoint'];
  if (object.kind !== 'OpenStackCluster' || !valueAt(old, ...at, 'host')) return;
  for (const key of ['host', 'port']) {
    const before = valueAt(old, ...at, key);
    if (before && !valueAt(object, ...at, key)) putDeep(object, [...at, key], before);
  }
}
