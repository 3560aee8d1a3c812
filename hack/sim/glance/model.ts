import { z } from 'zod';

// Any other key is a property, such as `architecture` or `os_type`.
export const imageInput = z.looseObject({
  name: z.string(),
  tags: z.array(z.string()).default([]),
  visibility: z.string().default('shared'),
  os_hidden: z.boolean().default(false),
  min_disk: z.int().default(0),
  min_ram: z.int().default(0),
  size: z.int().default(4096),
  virtual_size: z.int().nullable().default(null),
});

export type ImageInput = z.input<typeof imageInput>;
export type Image = z.output<typeof imageInput> & { id: string; project_id: string; status: string };
