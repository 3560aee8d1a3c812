import { X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isObject } from '../runtime/json.js';
import { readAuth, type Auth } from './auth.js';
import { chooseCloud, mergeEntries, normalise, quoted, readClouds, type CloudEntry } from './clouds-yaml.js';
import { CloudConfigError } from './errors.js';
import { SERVICE_TYPES, type Service } from './services.js';
import { settingsOf, type Settings } from './settings.js';

export { CloudConfigError };

/** How to find one service in the catalogue. */
export interface EndpointChoice {
  interface: string;
  types: readonly string[];
  name?: string;
  override?: string;
}

/** All that is needed to reach one project, as plain data. It holds the secret: never log it. */
export interface CloudConfig {
  /** Keystone's v3 root, with no trailing slash. */
  identityUrl: string;
  auth: Auth;
  region?: string;
  endpoints: Record<Service, EndpointChoice>;
  verify: boolean;
  /** PEM. Without it, the system's roots are trusted. */
  cacert?: string;
}

export interface CloudInput {
  cloudsYaml: string | Uint8Array;
  cloudName: string;
  /** Overrides the entry's region. */
  region?: string;
  cacert?: string;
}

/** Reads one cloud from a `clouds.yaml`. The file is a tenant's input, so no path in it is ever opened. */
export function readCloudConfig(input: CloudInput): CloudConfig {
  const where = `clouds.yaml, cloud ${quoted(input.cloudName)}`;
  const { region, entry } = inRegion(chooseCloud(readClouds(input.cloudsYaml), input.cloudName), input.region, where);
  const settings = settingsOf(entry, where);
  const choice = (service: Service): EndpointChoice => endpointChoice(settings, service, region);
  const verify = settings.verifies();
  return {
    identityUrl: identityUrl(settings, region),
    auth: readAuth(settings),
    region,
    endpoints: {
      compute: choice('compute'),
      network: choice('network'),
      image: choice('image'),
      volume: choice('volume'),
      'load-balancer': choice('load-balancer'),
    },
    verify,
    cacert: verify && input.cacert?.trim() ? bundles.memo(input.cacert) : undefined,
  };
}

/** Chooses the region, and applies the `values` that a `regions` list gives for it. */
function inRegion(entry: CloudEntry, wanted: string | undefined, where: string) {
  const settings = settingsOf(entry, where);
  const items: unknown[] = [entry.regions ?? []].flat();
  const listed = items.map((item) => (isObject(item) ? item : { name: item }));
  const named = wanted?.trim()
    ? [wanted]
    : (settings.text('region_name')?.split(',') ?? listed.map(({ name }) => name));
  const names = named.map((name) => (typeof name === 'string' ? name.trim() : settings.fail('a region has no name')));
  if (names.length > 1) {
    const some = names.slice(0, 10).map(quoted).join(', ');
    settings.fail(`it lists several regions (${some}); choose one with region_name or identityRef.region`);
  }
  const region = names[0];
  return { region, entry: mergeEntries(entry, normalise(listed.find(({ name }) => name === region)?.values)) };
}

function identityUrl(settings: Settings, region: string | undefined): string {
  const text = settings.text('auth_url');
  if (!text) {
    const profile = settings.text('profile', 'cloud');
    const why = profile ? `, and profile ${quoted(profile)} is not looked up` : '';
    return settings.fail(
      `auth.auth_url is missing${why}; add Keystone's address, as shown in Horizon under API Access`,
    );
  }
  const url = httpUrl(settings, 'auth_url', text, region).replace(/\/auth\/tokens$/, '');
  if (url.endsWith('/v2.0')) settings.fail('auth_url names Identity v2.0, which is not supported; end it with /v3');
  return /\/v3(\.\d+)?$/.test(url) ? url.replace(/\.\d+$/, '') : `${url}/v3`;
}

function endpointChoice(settings: Settings, service: Service, region: string | undefined): EndpointChoice {
  const keys = (suffix: string): string[] =>
    SERVICE_TYPES[service].map((type) => `${type.replaceAll('-', '_')}_${suffix}`);
  const written = settings.text(...keys('endpoint_type'), ...keys('interface'), 'endpoint_type', 'interface');
  const chosen = written?.toLowerCase().replace(/url$/, '') ?? 'public';
  if (!['public', 'internal', 'admin'].includes(chosen)) {
    settings.fail(`interface ${quoted(written ?? '')} must be public, internal or admin`);
  }
  const type = settings.text(...keys('service_type'));
  const overrideKey = [...keys('endpoint_override'), ...keys('endpoint')].find((key) => settings.text(key));
  return {
    interface: chosen,
    types: type ? [type] : SERVICE_TYPES[service],
    name: settings.text(...keys('service_name')),
    override: overrideKey && httpUrl(settings, overrideKey, settings.text(overrideKey) ?? '', region),
  };
}

function httpUrl(settings: Settings, key: string, text: string, region: string | undefined): string {
  const expanded = text.replaceAll('{region_name}', () => {
    // A tenant chooses the region of a shared identity, and must not steer its password to another host.
    if (region && /^[\w-]+$/.test(region)) return region;
    return settings.fail(
      `${key} contains {region_name}, so a region must be set, of letters, digits, "-" and "_" only`,
    );
  });
  const url = URL.parse(expanded);
  if (!url || !/^https?:$/.test(url.protocol)) return settings.fail(`${key} must be a URL that starts with https://`);
  if (url.username || url.password) settings.fail(`${key} must not contain a user name or password`);
  return url.origin + url.pathname.replace(/(?<!\/)\/+$/, '');
}

/** Hundreds of Secrets may hold the same bundle. It is parsed once, and they share the result. */
const bundles = new LRUCache<string, string>({ max: 4, memoMethod: (pem) => certificates(pem) });

function certificates(pem: string): string {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!blocks) {
    const hint = pem.trim().startsWith('LS0tLS1C') ? 'it was base64-encoded twice' : 'it needs the text, not a path';
    throw new CloudConfigError(`cacert holds no PEM certificate; ${hint}`);
  }
  return blocks
    .map((block, index) => {
      try {
        return new X509Certificate(block).toString();
      } catch {
        throw new CloudConfigError(`certificate ${index + 1} of cacert is damaged; copy it again`);
      }
    })
    .join('');
}
