// The API server's own rules for metadata, which no CRD repeats. Only checks made offline need them.
import { z } from 'zod';
import { stringMap, strings } from './keywords.js';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const WORD = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';

function matching(pattern: string, maxLength: number, message: string) {
  const expression = new RegExp(`^${pattern}$`);
  return z.string().refine((value) => value.length <= maxLength && expression.test(value), message);
}

const labelKey = matching(`(${LABEL}(\\.${LABEL})*/)?${WORD}`, 317, 'is not a valid label key');
const labelValue = matching(
  `(${WORD})?`,
  63,
  'must be at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
);

/** For fields that the API server or a controller sets, and that `kubectl get` prints. */
const unchecked = z.unknown().optional();

export const metadata = z
  .strictObject({
    name: matching(
      `${LABEL}(\\.${LABEL})*`,
      253,
      'must be at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end',
    ).optional(),
    generateName: z.string().optional(),
    namespace: matching(
      `(${LABEL})?`,
      63,
      'must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end',
    ).optional(),
    labels: z.record(labelKey, labelValue).optional(),
    annotations: stringMap.optional(),
    finalizers: strings.optional(),
    ownerReferences: unchecked,
    managedFields: unchecked,
    uid: unchecked,
    resourceVersion: unchecked,
    generation: unchecked,
    selfLink: unchecked,
    creationTimestamp: unchecked,
    deletionTimestamp: unchecked,
    deletionGracePeriodSeconds: unchecked,
  })
  .refine(({ name, generateName }) => name ?? generateName, { path: ['name'], error: 'is required' });
