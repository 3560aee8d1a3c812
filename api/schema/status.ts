// Parts that the statuses of several kinds share. They accept whatever a cloud reports, empty names included.
import { z } from 'zod';
import { atomic, flag, keyedBy, nonEmpty, optional, stringMap, strings, text, timestamp } from './keywords.js';
import { identityRef } from './references.js';
import { NO_REASON } from '../conversion/status.js';

export const id = z.string().describe('The id in OpenStack.');
export const named = { id, name: z.string().describe('The name in OpenStack.') };
export const tagged = { ...named, tags: optional(strings, 'Its tags.') };

export const observedGeneration = optional(z.int().min(0), 'The `metadata.generation` that this describes.');

// The defaults complete the conditions that CAPO v0.14 stored on pools, which have one version and so no conversion.
export const condition = z.strictObject({
  type: nonEmpty.max(316).describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: nonEmpty.max(1024).default(NO_REASON).describe('Why, in one word, for programs.'),
  message: z.string().max(32768).default('').describe('Why, and what to do, for people.'),
  lastTransitionTime: timestamp.describe('When `status` last changed.'),
  observedGeneration,
});

export const conditions = optional(
  keyedBy('type', condition),
  'What holds and what is in the way. `Ready` sums them up.',
);

export const initialization = optional(
  z.strictObject({ provisioned: flag('True once it has first come up. It never goes back.') }),
  'What Cluster API waits for.',
);

export const ownership = z.strictObject({
  nonce: z.string().describe('The random part of the mark that our cloud resources carry.'),
  projectID: z.string().describe('The project that they are in.'),
  projectName: text("That project's name."),
  region: z.string().describe('The region that they are in.'),
  identityRef: optional(identityRef, 'The credentials last used, which are held until clean-up is done.'),
  resources: optional(stringMap, 'The id of each resource, by its role.'),
  unsettled: optional(
    z.strictObject({
      until: timestamp.describe('When they can no longer take effect.'),
      slots: optional(strings, 'The roles concerned.'),
    }),
    'Create requests that got no clear answer and may yet take effect.',
  ),
});

export const reported = {
  conditions,
  observedGeneration,
  ownership: optional(atomic(ownership), 'What this object owns in the cloud.'),
};

export const v1beta1Readiness = {
  ready: flag('Deprecated: read `initialization.provisioned`.'),
  initialization,
};

export const v1beta1Failure = {
  failureReason: text('Deprecated, and never set by this provider: read `conditions`.'),
  failureMessage: text('Deprecated, and never set by this provider: read `conditions`.'),
};

const severities = optional(stringMap, 'The severity of each condition, by type.');

function deprecatedOf<S extends z.ZodRawShape>(shape: S) {
  return optional(
    z.strictObject({ v1beta1: optional(z.strictObject(shape), 'What was written through v1beta1.') }),
    'Kept only so that conversion loses nothing.',
  );
}

export const deprecatedSeverities = deprecatedOf({ severities });

export const deprecated = deprecatedOf({
  severities,
  ...v1beta1Failure,
  readiness: optional(
    z.strictObject(v1beta1Readiness),
    'Both fields as they were written, where one does not follow from the other.',
  ),
});
