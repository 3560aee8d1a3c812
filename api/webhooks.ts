// The manager loads this, so nothing here may load api/schema/, whose schemas cost memory.
import { z } from 'zod';
import { convert } from './conversion/convert.js';
import { formatPath, isObject, type JsonObject, valueAt } from './json.js';
import { GROUP } from './resources.js';
import { admit } from './validation/admit.js';

export const VALIDATE_PATH = '/capo-ts/validate';
export const CONVERT_PATH = '/convert';

const TOPOLOGY_DRY_RUN = 'topology.cluster.x-k8s.io/dry-run';
const MAX_CAUSES = 20;

const kubeObject = z.custom<JsonObject>(isObject, 'must be an object');

const admissionReview = z.object({
  request: z.object({
    uid: z.string(),
    object: kubeObject,
    oldObject: kubeObject.nullish(),
    dryRun: z.boolean().nullish(),
  }),
});

const conversionReview = z.object({
  request: z.object({ uid: z.string(), desiredAPIVersion: z.string(), objects: z.array(kubeObject) }),
});

function validate(body: unknown): unknown {
  const { uid, object, oldObject, dryRun } = admissionReview.parse(body).request;
  // The topology controller learns whether a template must be replaced by trying the edit.
  const anyEdit = dryRun === true && valueAt(object.metadata, 'annotations', TOPOLOGY_DRY_RUN) !== undefined;
  const causes = admit(object, oldObject ?? undefined, { anyEdit })
    .slice(0, MAX_CAUSES)
    .map(({ path, message }) => ({ reason: 'FieldValueForbidden', field: formatPath(path), message }));
  const status = {
    code: 422,
    reason: 'Invalid',
    message: causes.map(({ field, message }) => `${field}: ${message}`).join('; '),
    details: { group: GROUP, kind: object.kind, name: valueAt(object.metadata, 'name'), causes },
  };
  const response = causes.length === 0 ? { uid, allowed: true } : { uid, allowed: false, status };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

/** They are half of an object, and the API server puts its own back. Its caches ask for a conversion after every write. */
function withoutManagedFields(object: JsonObject): JsonObject {
  return isObject(object.metadata) ? { ...object, metadata: { ...object.metadata, managedFields: undefined } } : object;
}

function convertAll(body: unknown): unknown {
  const { uid, desiredAPIVersion, objects } = conversionReview.parse(body).request;
  const review = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview' };
  try {
    const convertedObjects = objects.map((object) => convert(withoutManagedFields(object), desiredAPIVersion));
    return { ...review, response: { uid, convertedObjects, result: { status: 'Success' } } };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { ...review, response: { uid, result: { status: 'Failure', message } } };
  }
}

/** By path. Each answers a review, and throws if the body is not one. */
export const webhooks: Record<string, (body: unknown) => unknown> = {
  [VALIDATE_PATH]: validate,
  [CONVERT_PATH]: convertAll,
};
