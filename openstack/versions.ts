import { z } from 'zod';
import { OpenStackError } from './errors.js';
import type { Service } from './services.js';

const version = z.object({ id: z.string(), version: z.string().nullish() });

/** A version document, whether of one version or of a service's root. */
export const versionsSchema = z.union([
  z.object({ version }).transform((body) => [body.version]),
  z.object({ versions: z.array(version) }).transform((body) => body.versions),
]);

// Gateways often publish only one of Nova's two documents.
const DOCUMENTS = { compute: ['/v2.1/', '/'], 'load-balancer': ['/'] };

/** The highest minor of API 2. `read` fetches the document at a path below the service's unversioned address. */
export async function highestVersion(
  service: keyof typeof DOCUMENTS,
  read: (path: string) => Promise<z.infer<typeof versionsSchema>>,
): Promise<number> {
  for (const path of DOCUMENTS[service]) {
    try {
      // Nova gives its microversion as `version`. Octavia lists each of its versions as an `id`.
      const minors = (await read(path)).map((entry) => /^v?2\.(\d+)$/.exec(entry.version || entry.id)?.[1]);
      return minors.reduce((highest, minor) => Math.max(highest, Number(minor ?? 0)), 0);
    } catch (error) {
      const hidden =
        error instanceof OpenStackError && error.service === service && [403, 404].includes(error.status ?? 0);
      if (!hidden) throw error;
    }
  }
  // Octavia works at its base version. Nova does not, and its 404 must not be taken for a missing server.
  if (service === 'load-balancer') return 0;
  throw new OpenStackError('Nova publishes no version document; check its address and any proxy', {
    service,
    operation: 'version_list',
    kind: 'unavailable',
  });
}

export function versionHeaders(service: Service, minor: number): Record<string, string> {
  if (service === 'volume') return { 'openstack-api-version': `volume 3.${minor}` };
  return { 'openstack-api-version': `compute 2.${minor}`, 'x-openstack-nova-api-version': `2.${minor}` };
}
