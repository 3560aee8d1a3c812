import { z } from 'zod';
import { quoted } from './clouds-yaml.js';
import type { CloudConfig } from './config.js';
import { OpenStackError } from './errors.js';
import { PROJECT_NAMES, type Service } from './services.js';

export const catalogSchema = z.array(
  z.object({
    type: z.string(),
    name: z.string().nullish(),
    endpoints: z.array(
      z.object({
        interface: z.string(),
        url: z.string(),
        region: z.string().nullish(),
        region_id: z.string().nullish(),
      }),
    ),
  }),
);

type Catalog = z.infer<typeof catalogSchema>;

export interface Project {
  catalog: Catalog;
  projectId: string;
}

/** Where a service is: `base` has no version, and `root` is what request paths are added to. */
export interface Endpoint {
  base: string;
  root: string;
}

// Nova's v2 and Cinder's v1 and v2 lack what we need, and are served beside the current version.
const VERSIONS: Record<Service, string> = {
  compute: 'v2.1',
  network: 'v2.0',
  image: 'v2',
  volume: 'v3',
  'load-balancer': 'v2.0',
};

/** The region to work in: the one configured, or the only one that has Nova. */
export function regionOf(config: CloudConfig, { catalog }: Project): string {
  const { types, override } = config.endpoints.compute;
  const endpoints = catalog.filter(({ type }) => types.includes(type)).flatMap((entry) => entry.endpoints);
  const regions = [...new Set(endpoints.map((endpoint) => endpoint.region_id ?? endpoint.region ?? ''))].sort();
  const known = regions.slice(0, 20).map(quoted).join(', ');
  const { region } = config;
  if (region === undefined) {
    if (regions.length <= 1) return regions[0] ?? '';
    throw missing(
      'compute',
      `the cloud has several regions (${known}); choose one with region_name or identityRef.region`,
    );
  }
  if (override ?? (regions.length === 0 || endpoints.some((endpoint) => isIn(endpoint, region)))) return region;
  throw missing('compute', `the cloud has no region ${quoted(region)}; it has ${known}`);
}

/** This makes no request. The address comes from the catalogue, and the version is the one that we use. */
export function endpointOf(config: CloudConfig, project: Project, service: Service): Endpoint {
  const listed = config.endpoints[service].override ?? catalogUrl(config, project, service);
  const url = URL.parse(listed.replace(/[%$]\((project|tenant)_id\)s/, () => project.projectId));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw missing(service, `the catalogue's address for ${PROJECT_NAMES[service]} is not an HTTP URL`);
  }
  const segments = url.pathname.split('/').filter(Boolean);
  const version = segments.findLastIndex((segment) => /^v\d+(\.\d+)?$/.test(segment));
  const base = [url.origin, ...(version < 0 ? segments : segments.slice(0, version))].join('/');
  // Cinder needed the project in its path until 3.67.
  const unlisted = service === 'volume' ? [encodeURIComponent(project.projectId)] : [];
  return { base, root: [base, VERSIONS[service], ...(version < 0 ? unlisted : segments.slice(version + 1))].join('/') };
}

function catalogUrl(config: CloudConfig, project: Project, service: Service): string {
  const choice = config.endpoints[service];
  const region = regionOf(config, project);
  const endpoints = choice.types
    .flatMap((type) => project.catalog.filter((entry) => entry.type === type))
    .filter((entry) => !choice.name || entry.name === choice.name)
    .flatMap((entry) => entry.endpoints)
    .filter((endpoint) => !region || isIn(endpoint, region));
  const found = endpoints.find((endpoint) => endpoint.interface === choice.interface);
  if (found) return found.url;

  const what = `${endpoints.length > 0 ? `${choice.interface} endpoint for ` : ''}${PROJECT_NAMES[service]} (${service})`;
  throw missing(service, `the catalogue has no ${what}${region && ` in region ${quoted(region)}`}`);
}

function isIn(endpoint: Catalog[number]['endpoints'][number], region: string): boolean {
  return endpoint.region_id === region || endpoint.region === region;
}

function missing(service: Service, message: string): OpenStackError {
  return new OpenStackError(message, { service, operation: 'endpoint_find', kind: 'noService' });
}
