import type { z } from 'zod';
import type { Reply } from '../proxy/exchange.js';
import { fail } from './refusal.js';
import type { Region } from './region.js';
import type { Row, Table } from './table.js';

/** One authenticated request to a regional service. */
export interface Call {
  region: Region;
  projectId: string;
  userId: string;
  admin: boolean;
  /** Whether the caller has the role `manager` in the project. */
  manager?: boolean;
  query: URLSearchParams;
  body: unknown;
  /** 60 for Nova's 2.60, and 27 for Cinder's 3.27. */
  microversion: number;
  /** The request's own address without its query, as links give it. */
  link: string;
}

/** Keyed like `GET /servers/:id`. A handler gets the path's parameters in order. */
export type Routes<C = Call> = Record<string, (call: C, ...parameters: string[]) => Reply>;

export const ok = (body: object): Reply => ({ status: 200, body });
export const created = (body?: object): Reply => ({ status: 201, body });
export const accepted = (body?: object): Reply => ({ status: 202, body });
export const noContent: Reply = { status: 204 };

export function requireAdmin(call: { admin: boolean }, rule: string): void {
  if (!call.admin) fail(403, `Policy doesn't allow ${rule} to be performed.`);
}

/** The row, if the caller may see it. */
export function owned<T extends Row>(call: Call, table: Table<T>, id: string): T | undefined {
  const row = table.get(id);
  return row && (call.admin || row.project_id === call.projectId) ? row : undefined;
}

export function member(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

/** Checks `body[key]`. Like the real services, a refusal echoes the value, whatever secret it holds. */
export function parse<T>(schema: z.ZodType<T>, body: unknown, key: string): T {
  const value = member(body, key);
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] ?? { path: [], message: '' };
  const culprit = path.reduce((inner, step) => member(inner, String(step)), value);
  const shown = typeof culprit === 'string' ? culprit : JSON.stringify(culprit);
  return fail(400, `Invalid input for field/attribute ${String(path.at(-1) ?? key)}. Value: ${shown}. ${message}`);
}

/** Routes a request, or fails with 404. */
export function router<C>(routes: Routes<C>): (call: C, method: string, path: string) => Reply {
  const compiled = Object.entries(routes).map(([key, handler]) => ({ handler, parts: key.split(/ ?\//) }));
  return (call, method, path) => {
    // The web server decodes the path before routing, so an encoded slash separates segments too.
    const given = `${method}${decodeURIComponent(path)}`.split('/');
    const route = compiled.find(
      ({ parts }) => parts.length === given.length && parts.every((part, i) => part[0] === ':' || part === given[i]),
    );
    if (!route) return fail(404, 'The resource could not be found.');
    return route.handler(call, ...given.filter((_, i) => route.parts[i]?.[0] === ':'));
  };
}
