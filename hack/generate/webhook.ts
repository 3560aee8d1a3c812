import { addedFields } from '../../api/added-fields.js';
import type { Path } from '../../api/json.js';
import { type Kind, kinds } from '../../api/kinds.js';
import { GROUP } from '../../api/resources.js';
import { MUTATE_PATH, VALIDATE_PATH } from '../../api/webhooks.js';
import { INJECT_CA, LABELS, webhookClient } from './installation.js';

function configuration(kind: string, name: string, webhook: object) {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name, labels: LABELS, annotations: INJECT_CA },
    webhooks: [{ admissionReviewVersions: ['v1'], sideEffects: 'None', failurePolicy: 'Fail', ...webhook }],
  };
}

/** Every version is listed, so that a message names the field as the user wrote it. */
function rulesFor(chosen: Kind[], operations: string[]) {
  return chosen.map(({ plural, versions }) => ({
    apiGroups: [GROUP],
    apiVersions: versions.map(({ name }) => name),
    resources: [plural],
    operations,
  }));
}

export const validatingConfiguration = configuration(
  'ValidatingWebhookConfiguration',
  'capo-ts-validating-webhook-configuration',
  {
    name: `validation.capo-ts.${GROUP}`,
    clientConfig: webhookClient(VALIDATE_PATH),
    rules: rulesFor(
      kinds.filter(({ kind }) => kind !== 'OpenStackClusterIdentity'),
      ['CREATE', 'UPDATE'],
    ),
    // Most updates are of labels, owners and finalizers. They cost no call, and work while the manager is down.
    matchConditions: [{ name: 'spec-is-new', expression: 'oldObject == null || object.?spec != oldObject.?spec' }],
  },
);

const addedTo = ({ kind, versions }: Kind) => versions.flatMap(({ name }) => addedFields(kind, `${GROUP}/${name}`));

/** In CEL: whether `value` has the field. */
function has(value: string, [step, ...rest]: Path): string {
  if (step === undefined) return `${value}.hasValue()`;
  if (typeof step === 'string') return has(`${value}.?${step}`, rest);
  return `${value}.orValue([]).exists(item, ${has('item', rest)})`;
}

const dropsField = kinds.flatMap(addedTo).map((path) => `${has('oldObject', path)} && !${has('object', path)}`);
const endpointOf = (object: string) => `${object}.?spec.?controlPlaneEndpoint`;
const changesEndpoint = `${endpointOf('oldObject')}.?host.orValue('') != '' && ${endpointOf('object')} != ${endpointOf('oldObject')}`;

export const mutatingConfiguration = configuration(
  'MutatingWebhookConfiguration',
  'capo-ts-mutating-webhook-configuration',
  {
    name: `mutation.capo-ts.${GROUP}`,
    clientConfig: webhookClient(MUTATE_PATH),
    rules: rulesFor(
      kinds.filter((kind) => addedTo(kind).length > 0),
      ['UPDATE'],
    ),
    // Only an update that would lose something waits for the manager, which in an upgrade may not have this webhook yet.
    matchConditions: [{ name: 'loses-a-field', expression: [...new Set(dropsField), changesEndpoint].join(' ||\n') }],
  },
);
