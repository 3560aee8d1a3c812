import { BlockList, isIP } from 'node:net';

/**
 * The proxy for `target`, by the rules of Go, which the same variables follow in every other controller of a cluster:
 * `NO_PROXY` takes domains, addresses, CIDRs and ports, and loopback is never proxied.
 */
export function proxyFor(target: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const secure = target.protocol === 'https:';
  const proxy = secure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy) return undefined;

  const host = target.hostname.replace(/^\[|\]$/g, '');
  const port = target.port || (secure ? '443' : '80');
  const exceptions = `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}`.toLowerCase().split(/[\s,]+/);
  if (exceptions.some((exception) => covers(exception, host, port))) return undefined;

  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  // The value may hold a password.
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`HTTP${secure ? 'S' : ''}_PROXY is not an HTTP(S) URL`);
  return url;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(exception) ?? [];
  if (onlyPort && onlyPort !== port) return false;

  const [name = '', prefix] = (bracketed ?? plain ?? exception).split('/');
  const family = isIP(name);
  if (!family) {
    const domain = name.replace(/^\*/, '');
    return domain.startsWith('.') ? host.endsWith(domain) : domain !== '' && `.${host}`.endsWith(`.${domain}`);
  }
  const [type, bits] = family === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const length = Number(prefix ?? bits);
  if (isIP(host) !== family || !Number.isInteger(length) || length < 0 || length > bits) return false;
  const range = new BlockList();
  range.addSubnet(name, length, type);
  return range.check(host, type);
}
