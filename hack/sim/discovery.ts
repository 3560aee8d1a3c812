import { servicePrefix } from '../proxy/cloud-paths.js';
import type { Reply } from '../proxy/exchange.js';
import type { Settings } from './settings.js';

/** Each service as the lab's catalogue lists it. */
const ENTRIES = [
  { service: 'identity', type: 'identity', name: 'keystone', suffix: '/v3' },
  { service: 'compute', type: 'compute', name: 'nova', suffix: '/v2.1' },
  { service: 'network', type: 'network', name: 'neutron', suffix: '' },
  { service: 'image', type: 'image', name: 'glance', suffix: '' },
  { service: 'volume', type: 'block-storage', name: 'cinder', suffix: '/v3' },
  { service: 'volume', type: 'volumev3', name: 'cinderv3', suffix: '/v3/{project}' },
  { service: 'load-balancer', type: 'load-balancer', name: 'octavia', suffix: '' },
];

export function catalog(origin: string, regions: string[], settings: Settings, projectId: string): object[] {
  const present = ENTRIES.filter(({ service }) => !settings.absentServices.includes(service));
  return present
    .filter(({ service, type }) => service !== 'volume' || type === settings.volumeServiceType)
    .map(({ service, type, name, suffix }) => ({
      id: name,
      type,
      name,
      endpoints: regions.flatMap((region) =>
        ['public', 'internal'].map((kind) => ({
          id: `${name}-${region}-${kind}`,
          interface: kind,
          region,
          region_id: region,
          url: `${origin}${servicePrefix(service, region)}${suffix.replace('{project}', projectId)}`,
        })),
      ),
    }));
}

/** What a service says at `root`, or one level down when `versioned`. */
export function versionDocument(service: string, root: string, versioned: boolean, settings: Settings): Reply {
  const version = (id: string, path: string, status = 'CURRENT'): object => ({
    id,
    status,
    links: [{ rel: 'self', href: `${root}/${path}` }],
  });
  const minors = (latest: number, path: string): object[] =>
    Array.from({ length: latest + 1 }, (_, n) => version(`v2.${n}`, path, n === latest ? 'CURRENT' : 'SUPPORTED'));
  switch (service) {
    case 'identity': {
      const current = version('v3.14', 'v3/', 'stable');
      return versioned
        ? { status: 200, body: { version: current } }
        : { status: 300, body: { versions: { values: [current] } } };
    }
    case 'compute': {
      const current = { ...version('v2.1', 'v2.1/'), min_version: '2.1', version: `2.${settings.maxMicroversion}` };
      const legacy = { ...version('v2.0', 'v2/', 'SUPPORTED'), min_version: '', version: '' };
      return { status: 200, body: versioned ? { version: current } : { versions: [legacy, current] } };
    }
    case 'volume': {
      const current = { ...version('v3.0', 'v3/'), min_version: '3.0', version: `3.${settings.volumeMicroversion}` };
      return { status: versioned ? 200 : 300, body: { versions: [current] } };
    }
    case 'image':
      return { status: 300, body: { versions: minors(15, 'v2/').reverse() } };
    case 'load-balancer':
      return { status: 200, body: { versions: minors(settings.loadBalancerVersion, 'v2') } };
    default:
      return { status: 200, body: versioned ? { resources: [] } : { versions: [version('v2.0', 'v2.0/')] } };
  }
}
