// Both versions can express the same things, so conversion only moves fields and adds no metadata to a stored object.
// This keeps `kubectl diff` empty, and lets Cluster API clone a template in another version.
import { isObject, type JsonObject, put, unlessEmpty, valueAt } from '../json.js';
import { GROUP, V1BETA1, V1BETA2 } from '../resources.js';
import { moveFields, scopesByKind } from './moves.js';
import { downgradeStatus, upgradeStatus } from './status.js';

/** This annotation appears only in v1beta1, which cannot otherwise tell `apiServer: {}` from no `apiServer`. */
const EMPTY_API_SERVER = `${GROUP}/empty-api-server`;

function clusterSpecOf(object: JsonObject): unknown {
  return object.kind === 'OpenStackClusterTemplate' ? valueAt(object.spec, 'template', 'spec') : object.spec;
}

function annotate({ metadata }: JsonObject, value: string | undefined): void {
  if (!isObject(metadata)) return;
  const others = isObject(metadata.annotations) ? metadata.annotations : {};
  put(metadata, 'annotations', unlessEmpty({ ...others, [EMPTY_API_SERVER]: value }));
}

function upgrade(object: JsonObject): void {
  moveFields(object, 'v1beta2');
  if (isObject(object.status)) upgradeStatus(object.kind, object.status);
  const spec = clusterSpecOf(object);
  if (valueAt(object.metadata, 'annotations', EMPTY_API_SERVER) !== undefined) {
    annotate(object, undefined);
    if (isObject(spec)) spec.apiServer ??= {};
  }
}

function downgrade(object: JsonObject): void {
  const apiServer = valueAt(clusterSpecOf(object), 'apiServer');
  if (isObject(apiServer) && !unlessEmpty(apiServer)) annotate(object, 'true');
  moveFields(object, 'v1beta1');
  if (isObject(object.status)) downgradeStatus(object.kind, object.status);
}

/** The object in another version. Throws if its kind is not served in both. */
export function convert(object: JsonObject, apiVersion: string): JsonObject {
  if (object.apiVersion === apiVersion) return object;
  const served = [object.apiVersion, apiVersion].every((version) => version === V1BETA1 || version === V1BETA2);
  if (!served || !scopesByKind.has(object.kind)) {
    throw new Error(`cannot convert ${String(object.kind)} from ${String(object.apiVersion)} to ${apiVersion}`);
  }
  // Server-side apply may prune all of the metadata before it converts, and then refuses an answer without any.
  const converted = structuredClone({ ...object, apiVersion, metadata: object.metadata ?? {} });
  (apiVersion === V1BETA2 ? upgrade : downgrade)(converted);
  return converted;
}
