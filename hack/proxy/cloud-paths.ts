import type { Target } from './exchange.js';

/** The simulated cloud and the proxy serve a whole cloud on one port: Keystone here, and the rest by region. */
export function servicePrefix(service: string, region: string): string {
  return service === 'identity' ? '/identity' : `/${encodeURIComponent(region)}/${service}`;
}

const PREFIX = /^\/(?:identity|([^/]+)\/([^/]+))(?=\/|$)/;
const VERSION = /^\/v\d[\d.]*(?:\/(?:[0-9a-f]{32}|[0-9a-f-]{36}))?(?=\/|$)/;
const ID = /\/(?:[0-9a-f]{32}|[0-9a-f-]{36})(?=\/|$)/g;

export function locateInCloud(pathname: string): Target {
  const [prefix, region, service = 'identity'] = PREFIX.exec(pathname) ?? ['', undefined, 'unknown'];
  const path = pathname.slice(prefix.length).replace(VERSION, '').replace(/\/$/, '') || '/';
  const route = path.replace(ID, '/{id}').replace(/\/(tags|metadata|os-keypairs)\/.+/, '/$1/{name}');
  return { service, region: region && decodeURIComponent(region), path, route };
}
