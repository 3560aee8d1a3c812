import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

/** What a request is for, in the terms that tests match on. */
export interface Target {
  /** `identity`, `compute`, `network`, `image`, `volume`, `load-balancer` or `kubernetes`. */
  service: string;
  region?: string;
  /** Below the service's versioned root, such as `/servers/detail`. A version document is `/`. */
  path: string;
  /** The path without its ids and names, such as `/servers/{id}/tags/{name}`. */
  route: string;
}

export interface Request extends Target {
  /** When it arrived, on the server's clock. */
  at: number;
  /** The name of the project that its token, or its login, is for. */
  project?: string;
  method: string;
  /** The path and query as sent. */
  url: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  raw: Buffer;
  /** Undefined unless `raw` is JSON. */
  body: unknown;
  /** Undefined until the client has been answered. */
  status?: number;
}

export interface Reply {
  status: number;
  headers?: OutgoingHttpHeaders;
  /** Text, bytes and streams are sent as they are, and any other object as JSON. */
  body?: string | Buffer | Readable | object;
}

export function parseJson(raw: Buffer): unknown {
  if (raw.length === 0) return undefined;
  try {
    return JSON.parse(raw.toString());
  } catch {
    return undefined;
  }
}
