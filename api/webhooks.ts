// The manager loads this, so nothing here may load api/schema/, whose schemas cost memory.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../runtime/errors.js';
import { convert } from './conversion/convert.js';
import { formatPath, isObject, type JsonObject, valueAt } from './json.js';
import { keepEndpoint } from './mutation/endpoint.js';
import { keepAddedFields } from './mutation/replacement.js';
import { GROUP } from './resources.js';
import { admit } from './validation/admit.js';

export const VALIDATE_PATH = '/capo-ts/validate';
export const MUTATE_PATH = '/capo-ts/mutate';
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
    options: z.object({ fieldManager: z.string().optional() }).nullish(),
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
  return answer(causes.length === 0 ? { uid, allowed: true } : { uid, allowed: false, status });
}

function mutate(body: unknown): unknown {
  const { uid, object: sent, oldObject, options } = admissionReview.parse(body).request;
  if (!oldObject) return answer({ uid, allowed: true });
  const object = structuredClone(sent);
  const kept = keepAddedFields(object, oldObject, options?.fieldManager);
  keepEndpoint(object, oldObject);

  const patch = [['spec'], ['metadata', 'managedFields']]
    .filter((path) => !isDeepStrictEqual(valueAt(object, ...path), valueAt(sent, ...path)))
    .map((path) => ({ op: 'add', path: `/${path.join('/')}`, value: valueAt(object, ...path) }));
  if (patch.length === 0) return answer({ uid, allowed: true });
  return answer({
    uid,
    allowed: true,
    patchType: 'JSONPatch',
    patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
    warnings: kept.map((field) => `kept ${field}, which this update left out; to remove it, use kubectl patch or edit`),
  });
}

function answer(response: object): unknown {
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

/** Managed fields are half of an object's size, and the API server restores them after a conversion. */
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
    return { ...review, response: { uid, result: { status: 'Failure', message: messageOf(error) } } };
  }
}

/** The handlers by path. Each answers a review, and throws if the body is not one. */
export const webhooks: Record<string, (body: unknown) => unknown> = {
  [VALIDATE_PATH]: validate,
  [MUTATE_PATH]: mutate,
  [CONVERT_PATH]: convertAll,
};
