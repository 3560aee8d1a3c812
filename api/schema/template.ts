import { z } from 'zod';
import { optional, stringMap } from './keywords.js';

const metadata = z.strictObject({
  labels: optional(stringMap, 'Their labels.'),
  annotations: optional(stringMap, 'Their annotations.'),
});

export function templateOf<T extends z.ZodType>(spec: T) {
  return z.strictObject({
    template: z
      .strictObject({
        metadata: optional(metadata, 'Metadata for the objects made from this template. Editable.'),
        spec: spec.describe('Their spec.'),
      })
      .describe('What Cluster API copies.'),
  });
}
