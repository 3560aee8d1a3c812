import { z } from 'zod';
import { text, unlessMissing } from './collection.js';
import type { Call, Query, Session } from './session.js';

/** Glance gives null for a size that it does not know yet. */
const amount = z
  .number()
  .nullish()
  .transform((value) => value ?? 0);

const image = z.object({
  id: z.string(),
  name: text,
  status: z.string(),
  visibility: text,
  owner: text,
  os_hidden: z.boolean().nullish(),
  /** In MiB. */
  min_ram: amount,
  /** In GiB. */
  min_disk: amount,
  /** In bytes, as stored and once unpacked. */
  size: amount,
  virtual_size: amount,
  os_type: text,
  architecture: text,
  hw_architecture: text,
});
export type Image = z.infer<typeof image>;

export function glance(session: Session) {
  const service = 'image';
  return {
    images: {
      async list(query: Query, call: Call): Promise<Image[]> {
        const request = { service, operation: 'image_list', path: ['images'], query } as const;
        return (await session.list(request, 'images', image, call)).items;
      },
      get: (id: string, call: Call) =>
        unlessMissing(session.fetch({ service, operation: 'image_get', path: ['images', id] }, image, call)),
    },
  };
}
