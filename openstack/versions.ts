import { z } from 'zod';
import { OpenStackError } from './errors.js';
import type { Api } from './services.js';

const version = z.object({ id: z.string(), version: z.string().nullish() });

/** A version document, whether of one version or of a service's root. */
export const versionsSchema = z.union([
  z.object({ version }).transform((body) => [body.version]),
  z.object({ versions: z.array(version) }).transform((body) => body.versions),
]);

// Gateways often publish only one of Nova's two documents.
const DOCUMENTS = ['/v2.1/', '/'];

/** The minor of Nova's highest microversion. `read` fetches the document at a path below its unversioned address. */
export async function highestVersion(read: (path: string) => Promise<z.infer<typeof versionsSchema>>): Promise<number> {
  const service = 'compute';
  for (const path of DOCUMENTS) {
    try {
      const minors = (await read(path)).map((entry) => /^v?2\.(\d+)$/.exec(entry.version || entry.id)?.[1]);
      return minors.reduce((highest, minor) => Math.max(highest, Number(minor ?? 0)), 0);
    } catch (error) {
      const hidden =
        error instanceof OpenStackError && error.service === service && [403, 404].includes(error.status ?? 0);
      if (!hidden) throw error;
    }
  }
  // The 404 must not be taken for a missing server.
  const message = 'Nova publishes no version document; check its address and any proxy';
  throw new OpenStackError(message, { service, operation: 'version_list', kind: 'unavailable' });
}

export function versionHeaders(service: Api, minor: number): Record<string, string> {
  if (service === 'volume') return { 'openstack-api-version': `volume 3.${minor}` };
  return { 'openstack-api-version': `compute 2.${minor}`, 'x-openstack-nova-api-version': `2.${minor}` };
}
