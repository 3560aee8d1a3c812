import { type JsonObject, putDeep, valueAt } from '../json.js';

/**
 * Puts back an endpoint that an update has cleared, as `kubectl replace` does. Status has no copy of it, so once it was
 * gone nothing could refuse another, and the controller would put an address in the place of a DNS name.
 */
export function keepEndpoint(object: JsonObject, old: JsonObject): void {
  const at = ['spec', 'controlPlaneEndpoint'];
  if (object.kind !== 'OpenStackCluster' || !valueAt(old, ...at, 'host')) return;
  for (const key of ['host', 'port']) {
    const before = valueAt(old, ...at, key);
    if (before && !valueAt(object, ...at, key)) putDeep(object, [...at, key], before);
  }
}
