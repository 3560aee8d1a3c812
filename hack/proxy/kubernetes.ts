import type { IncomingMessage } from 'node:http';
import { PassThrough } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { createAgent } from '../../runtime/agent.js';
import { readBody, readLines } from '../../runtime/body.js';
import { systemClock, type Clock } from '../../runtime/clock.js';
import { loadConnection } from '../../runtime/kubeconfig.js';
import { errorReply } from './errors.js';
import type { Target } from './exchange.js';
import { serve, type Served } from './serve.js';
import { endToEnd, sendUpstream } from './upstream.js';

/** The route of `/apis/g/v1/namespaces/n/machines/m/status` is `/machines/{name}/status`. */
function locate(path: string): Target {
  const below = path.replace(/^\/(api|apis\/[^/]+)\/[^/]+(\/namespaces\/[^/]+(?=\/))?/, '');
  return { service: 'kubernetes', path, route: below.replace(/^(\/[^/]+)\/[^/]+/, '$1/{name}') || '/' };
}

interface Watch {
  route: string;
  source: IncomingMessage;
  client: PassThrough;
  held: string[];
}

/** The open watches. Each control takes the kinds to act on by their plural, and acts on all of them without any. */
export class Watches {
  readonly #open = new Set<Watch>();
  #holding: string[] | undefined;
  /** Told the plural of each event that arrives from the API server, held or not. */
  onEvent: ((kind: string) => void) | undefined;

  count(...kinds: string[]): number {
    return this.#select(kinds).length;
  }

  /** Keeps events from the client, on later watches too, until `release`. */
  hold(...kinds: string[]): void {
    this.#holding = kinds;
  }

  release(): void {
    this.#holding = undefined;
    for (const { client, held } of this.#open) for (const line of held.splice(0)) client.write(line);
  }

  /** Cuts the connections. Events that were held are lost. */
  drop(...kinds: string[]): void {
    for (const watch of this.#select(kinds)) this.#close(watch).destroy();
  }

  /** Ends the watches with 410, so that the client must list again and never sees the events that were held. */
  expire(...kinds: string[]): void {
    const { body: object } = errorReply('kubernetes', 410, 'too old resource version');
    for (const watch of this.#select(kinds)) this.#close(watch).end(`${JSON.stringify({ type: 'ERROR', object })}\n`);
  }

  relay(route: string, source: IncomingMessage): PassThrough {
    const watch: Watch = { route, source, client: new PassThrough(), held: [] };
    this.#open.add(watch);
    watch.client.on('close', () => this.#close(watch));
    readLines(source, Infinity, (line) => {
      this.onEvent?.(route.slice(1));
      if (this.#holding && isOf(watch, this.#holding)) watch.held.push(`${line}\n`);
      else if (this.#open.has(watch)) watch.client.write(`${line}\n`);
    }).then(
      () => this.#close(watch).end(),
      () => this.#open.has(watch) && this.#close(watch).destroy(),
    );
    return watch.client;
  }

  #select(kinds: string[]): Watch[] {
    return [...this.#open].filter((watch) => isOf(watch, kinds));
  }

  #close(watch: Watch): PassThrough {
    this.#open.delete(watch);
    watch.source.destroy();
    return watch.client;
  }
}

const isOf = ({ route }: Watch, kinds: string[]): boolean => kinds.length === 0 || kinds.includes(route.slice(1));

export interface KubeProxy extends Served {
  watches: Watches;
  /** The text of a kubeconfig that leads here. */
  kubeconfig: string;
}

/** Puts a `Traffic` in front of an API server. Clients speak plain HTTP, and act with the rights of `kubeconfig`. */
export async function startKubeProxy(options: {
  kubeconfig: string;
  clock?: Clock;
  port?: number;
}): Promise<KubeProxy> {
  const { server, ca, credentials } = await loadConnection({ kubeconfig: options.kubeconfig });
  const { cert, key } = await credentials();
  const agent = await createAgent(server, { secureContext: createSecureContext({ ca, cert, key }) }, false);
  const watches = new Watches();
  const served = await serve({
    clock: options.clock ?? systemClock,
    port: options.port,
    locate,
    async answer(request, signal) {
      const { authorization } = await credentials();
      const url = new URL(server.origin + request.url);
      const reply = await sendUpstream(url, request, {
        agent,
        signal,
        headers: authorization ? { authorization } : {},
      });
      const watching = reply.statusCode === 200 && ['true', '1'].includes(request.query.get('watch') ?? '');
      const body = watching ? watches.relay(request.route, reply) : await readBody(reply, Infinity);
      return { status: reply.statusCode ?? 502, headers: endToEnd(reply.headers), body };
    },
  });
  const kubeconfig = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'proxy', cluster: { server: served.url } }],
    users: [{ name: 'proxy', user: {} }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'proxy' } }],
    'current-context': 'proxy',
  });
  async function stop(): Promise<void> {
    await served.stop();
    agent.destroy();
  }
  return { ...served, stop, watches, kubeconfig };
}
