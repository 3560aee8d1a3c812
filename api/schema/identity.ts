import { z } from 'zod';
import { atomic, optional, setOf, stringMap, strings } from './keywords.js';

const requirement = z.strictObject({
  key: z.string().describe('The label.'),
  operator: z.string().describe('`In`, `NotIn`, `Exists` or `DoesNotExist`.'),
  values: optional(strings, 'The values, for `In` and `NotIn`.'),
});

const labelSelector = atomic(
  z.strictObject({
    matchLabels: optional(stringMap, 'Labels that a namespace must have.'),
    matchExpressions: optional(z.array(requirement), 'Requirements that its labels must all meet.'),
  }),
);

export const identitySpec = z.strictObject({
  secretRef: z
    .strictObject({ name: z.string().describe('Its name.'), namespace: z.string().describe('Its namespace.') })
    .describe('The Secret with `clouds.yaml` and, for a private CA, `cacert`.'),
  namespaceSelector: optional(labelSelector, 'The namespaces that may use these credentials. Default: all of them.'),
  allowedWorkloadCredentials: optional(
    setOf(z.enum(['ApplicationCredential', 'Identity'])),
    "The values of `workloadCloudConfig.credentials.type` that may draw on these credentials. Either gives a cluster's owner direct access to the project. Default: neither.",
  ),
});
