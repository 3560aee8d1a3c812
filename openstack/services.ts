export type Service = 'compute' | 'network' | 'image' | 'volume' | 'load-balancer';

/** A service, or Keystone, which is reached through `auth_url` rather than the catalogue. */
export type Api = Service | 'identity';

/** The operation that logs in. */
export const LOGIN = 'token_create';

export const PROJECT_NAMES: Record<Api, string> = {
  identity: 'Keystone',
  compute: 'Nova',
  network: 'Neutron',
  image: 'Glance',
  volume: 'Cinder',
  'load-balancer': 'Octavia',
};

/** The types under which a catalogue may list each service, best first. */
export const SERVICE_TYPES: Record<Service, readonly string[]> = {
  compute: ['compute'],
  network: ['network'],
  image: ['image'],
  volume: ['block-storage', 'volumev3', 'block-store', 'volume', 'volumev2'],
  'load-balancer': ['load-balancer'],
};
