export interface Volume {
  id: string;
  project_id: string;
  name: string | null;
  description: string | null;
  status: string;
  size: number;
  volume_type: string;
  availability_zone: string;
  bootable: string;
  multiattach: boolean;
  metadata: Record<string, string>;
  /** Only those that are complete. A reservation shows in the status alone. */
  attachments: { id: string; attachment_id: string; volume_id: string; server_id: string; device: string }[];
  volume_image_metadata?: { image_id: string };
  created_at: string;
}

/** Cinder's record that a server has a volume, or is to get it. Nothing ties it to that server's existence. */
export interface Attachment {
  id: string;
  project_id: string;
  volume_id: string;
  /** The server's id. */
  instance: string;
  status: 'reserved' | 'attached';
}

export interface Snapshot {
  id: string;
  project_id: string;
  volume_id: string;
  name: string | null;
  status: string;
  metadata: Record<string, string>;
}
