import { z } from 'zod';
import { collection, listOf, text, textMap, unlessMissing } from './collection.js';
import { limits, zone } from './nova.js';
import type { Call, Request, Session } from './session.js';

const volume = z.object({
  id: z.string(),
  name: text,
  description: text,
  status: z.string(),
  size: z.number(),
  created_at: text,
  metadata: textMap,
  attachments: listOf(z.object({ server_id: text })),
  volume_image_metadata: z.object({ image_id: text }).nullish(),
});
export type Volume = z.infer<typeof volume>;

const snapshot = z.object({
  id: z.string(),
  name: text,
  status: text,
  volume_id: text,
  created_at: text,
  metadata: textMap,
});
export type Snapshot = z.infer<typeof snapshot>;

const attachment = z.object({ id: z.string(), instance: text });
const named = z.object({ id: z.string(), name: text });

const ATTACHMENTS_API = 27;

export function cinder(session: Session) {
  const service = 'volume';
  const onMetadata = (verb: string, method: Request['method'], id: string, ...key: string[]) =>
    ({ service, operation: `volume_metadata_${verb}`, method, path: ['volumes', id, 'metadata', ...key] }) as const;
  return {
    volumes: {
      ...collection(session, {
        service,
        path: ['volumes'],
        listPath: ['volumes', 'detail'],
        singular: 'volume',
        schema: volume,
      }),
      mergeMetadata: (id: string, metadata: Record<string, string>, call: Call) =>
        session.send({ ...onMetadata('update', 'POST', id), body: { metadata } }, call),
      removeMetadata: (id: string, key: string, call: Call) =>
        unlessMissing(session.send(onMetadata('delete', 'DELETE', id, key), call)),
    },
    /** Unlike a volume's own list, this one has the attachments that were never completed. */
    attachments: collection(session, {
      service,
      path: ['attachments'],
      singular: 'attachment',
      microversion: ATTACHMENTS_API,
      schema: attachment,
    }),
    snapshots: collection(session, { service, path: ['snapshots'], singular: 'snapshot', schema: snapshot }),
    types: collection(session, { service, path: ['types'], singular: 'volume_type', schema: named }),
    async zones(call: Call) {
      const request = { service, operation: 'volume_zone_list', path: ['os-availability-zone'] } as const;
      return (await session.list(request, 'availabilityZoneInfo', zone, call)).items;
    },
    limits: (call: Call) => session.fetch({ service, operation: 'volume_limits_get', path: ['limits'] }, limits, call),
  };
}
