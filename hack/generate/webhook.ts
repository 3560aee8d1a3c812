import { kinds } from '../../api/kinds.js';
import { GROUP } from '../../api/resources.js';
import { VALIDATE_PATH } from '../../api/webhooks.js';
import { INJECT_CA, LABELS, webhookClient } from './installation.js';

export const webhookConfiguration = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'capo-ts-validating-webhook-configuration', labels: LABELS, annotations: INJECT_CA },
  webhooks: [
    {
      name: `validation.capo-ts.${GROUP}`,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Fail',
      clientConfig: webhookClient(VALIDATE_PATH),
      // Every version is listed, so that a refusal names the field as the user wrote it.
      rules: kinds
        .filter(({ kind }) => kind !== 'OpenStackClusterIdentity')
        .map(({ plural, versions }) => ({
          apiGroups: [GROUP],
          apiVersions: versions.map(({ name }) => name),
          resources: [plural],
          operations: ['CREATE', 'UPDATE'],
        })),
      // Most updates are of labels, owners and finalizers. They cost no call, and work while the manager is down.
      matchConditions: [{ name: 'spec-is-new', expression: 'oldObject == null || object.?spec != oldObject.?spec' }],
    },
  ],
};
