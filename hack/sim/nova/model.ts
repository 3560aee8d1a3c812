import { z } from 'zod';

export interface Flavor {
  id: string;
  project_id: string;
  name: string;
  vcpus: number;
  ram: number;
  disk: number;
  ephemeral: number;
  extra_specs: Record<string, string>;
  /** Makes it private: the ids of the projects that may use it. */
  access?: string[];
}

export interface KeyPair {
  /** `<user id>/<name>`: a key pair belongs to a user, not to a project. */
  id: string;
  project_id: string;
  user_id: string;
  name: string;
}

export const groupPolicy = z.enum(['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity']);

export interface ServerGroup {
  id: string;
  project_id: string;
  name: string;
  policy: z.infer<typeof groupPolicy>;
}

export const blockDevice = z.strictObject({
  source_type: z.enum(['volume', 'image', 'blank']),
  destination_type: z.enum(['volume', 'local']).optional(),
  uuid: z.string().optional(),
  boot_index: z.coerce.number().nullish(),
  delete_on_termination: z.boolean().optional(),
  volume_size: z.int().min(1).optional(),
  volume_type: z.string().nullish(),
  tag: z
    .string()
    .regex(/^[^,/]{1,60}$/)
    .optional(),
  guest_format: z.string().optional(),
  device_name: z.string().optional(),
  device_type: z.string().optional(),
  disk_bus: z.string().optional(),
});

export type BlockDevice = z.infer<typeof blockDevice>;

export interface Server {
  id: string;
  project_id: string;
  user_id: string;
  /** Lists are newest first. */
  serial: number;
  name: string;
  hostname: string;
  description: string | null;
  status: string;
  task: string | null;
  locked: boolean;
  host: string | null;
  hostId: string;
  /** The zone that was asked for, and then that of the host. */
  availability_zone: string;
  /** The zone in its create request, if any. Only this limits where the scheduler moves it. */
  requestedZone: string;
  flavor: Flavor;
  /** Empty for a server that boots from a volume. */
  imageRef: string;
  key_name: string | null;
  config_drive: boolean;
  /** Base64, as it was sent. */
  user_data: string | undefined;
  tags: string[];
  metadata: Record<string, string>;
  block_device_mapping_v2: BlockDevice[];
  scheduler_hints: Record<string, unknown>;
  group: string | null;
  /** In the order asked for. */
  portIds: string[];
  /** Those that Nova made, and so deletes. */
  ownPortIds: string[];
  volumes: { id: string; delete_on_termination: boolean }[];
  fault?: { code: number; message: string; created: string };
  created: string;
  updated: string;
  launched: string | null;
}
