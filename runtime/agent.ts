import type { Agent } from 'node:http';
import https from 'node:https';
import { BlockList, isIP, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { http } from './node-http.js';

/** Shorter than the idle time-outs of common load balancers, so that we close a connection before they do. */
const IDLE_MS = 25_000;

/** A keep-alive pool for one origin. It goes through `proxy`, which defaults to what the environment names. */
export async function createAgent(
  url: URL,
  options: https.AgentOptions,
  proxy: string | false = proxyFor(url, process.env),
): Promise<Agent> {
  const secure = url.protocol === 'https:';
  const settings = { keepAlive: true, keepAliveMsecs: 15_000, timeout: IDLE_MS, ...options };
  if (!proxy) return secure ? new https.Agent(settings) : new http.Agent(settings);
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  // The proxy resolves the origin's name. We resolve the proxy's name, which a tenant's kubeconfig may choose.
  const proxyRequestOptions = { headers: {}, lookup: options.lookup };
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...settings, proxy, proxyRequestOptions });
}

/** Reads `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. As in Go, the last takes CIDRs, which clusters rely on. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | false {
  const read = (name: string): string => env[name.toUpperCase()] || env[name] || '';
  const proxy = read(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exemptions = read('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/);
  if (!proxy || exemptions.some((entry) => entry && exempts(entry, url))) return false;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** Runs `action` once bytes written to a request's socket would leave at once. */
export function whenConnected(socket: Socket, action: () => void): void {
  // `alpnProtocol` is null until the handshake is over.
  if (socket instanceof TLSSocket && socket.alpnProtocol === null) socket.once('secureConnect', action);
  else if (socket.connecting) socket.once('connect', action);
  else action();
}

/** The host of a URL, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url);
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return inRange(host, entry);
  const [, name = entry, port] = /^(.+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = name.replace(/^\*?\./, '');
  return url.hostname === domain || host.endsWith(`.${domain}`);
}

function inRange(host: string, cidr: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(cidr) ?? [];
  const version = isIP(network);
  if (!version || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}
