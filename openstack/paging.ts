import { z } from 'zod';
import { onAbort } from '../runtime/abort.js';
import { LimitError } from '../runtime/quota.js';
import type { Tenant } from '../runtime/tenant.js';
import { OpenStackError } from './errors.js';
import { FIRST_ISSUE_ONLY, noReplyError, type RequestSummary } from './replies.js';
import { schemaFor } from './schemas.js';
import { PROJECT_NAMES } from './services.js';
import type { Answer, Call } from './transport.js';

const MAX_PAGES = 2000;
const MAX_ITEMS = 200_000;
const MAX_LIST_BYTES = 128 * 2 ** 20;

const links = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();

export interface Page<T> {
  items: T[];
  next?: string;
}

/** A page of the collection `key`. Glance links onward with `next`, and the others with `<key>_links`. */
export const pageSchema = schemaFor(<T>(key: string, item: z.ZodType<T>): z.ZodType<Page<T>> => {
  const items = z.array(item);
  return z.record(z.string(), z.unknown()).transform((body, context) => {
    const page = items.safeParse(body[key], FIRST_ISSUE_ONLY);
    const pageLinks = links.safeParse(body[`${key}_links`], FIRST_ISSUE_ONLY);
    if (page.success && pageLinks.success) {
      const next = pageLinks.data?.find(({ rel }) => rel === 'next')?.href ?? body.next;
      return { items: page.data, next: typeof next === 'string' ? next : undefined };
    }
    const issue = page.error?.issues[0] ?? { path: ['links'], message: 'not a list of links' };
    context.addIssue({ code: 'custom', path: [key, ...issue.path], message: issue.message });
    return z.NEVER;
  });
});

/** Reads the items of every page. They are charged to the tenant until the last page has arrived. */
export async function listAllPages<T>(
  first: RequestSummary,
  call: Call,
  tenant: Tenant | undefined,
  fetchPage: (url: URL, call: Call) => Promise<Answer<Page<T>>>,
): Promise<{ items: T[]; firstPage: { date?: string; latencyMs: number } }> {
  const limitError = ({ message }: LimitError) =>
    noReplyError(first, { cause: 'oversize', detail: message, sent: true });
  const stop = new AbortController();
  const removeListener = onAbort(call.signal, () => stop.abort(call.signal.reason));
  const reservation = tenant?.reserveForReplies((error) => stop.abort(limitError(error)));

  const items: T[] = [];
  const visited = new Set<string>();
  const total = { size: 0, parsedBytes: 0 };
  let firstPage: { date?: string; latencyMs: number } | undefined;
  // This is a separate function so that a page can be garbage-collected while the next one is awaited.
  const takePage = async (url: URL) => {
    const { body, headers, latencyMs, size, parsedBytes } = await fetchPage(url, { ...call, signal: stop.signal });
    firstPage ??= { date: headers.date, latencyMs };
    visited.add(url.search);
    total.size += size;
    total.parsedBytes += parsedBytes;
    if (total.size > MAX_LIST_BYTES) throw tooLong(first, `${MAX_LIST_BYTES / 2 ** 20} MiB`);
    if (items.length + body.items.length > MAX_ITEMS) throw tooLong(first, `${MAX_ITEMS} items`);
    for (const item of body.items) items.push(item);
    return { firstPage, next: body.next ? nextUrl(first.url, body.next) : undefined };
  };
  try {
    for (let url = first.url; ;) {
      const { firstPage, next } = await takePage(url);
      if (!next) return { items, firstPage };
      if (visited.has(next.search)) throw listError(first, 'links its pages in a loop');
      if (visited.size >= MAX_PAGES) throw tooLong(first, `${MAX_PAGES} pages`);
      reservation?.resize(total.parsedBytes);
      url = next;
    }
  } catch (error) {
    throw error instanceof LimitError ? limitError(error) : error;
  } finally {
    removeListener();
    reservation?.release();
  }
}

function tooLong(request: RequestSummary, limit: string): OpenStackError {
  return listError(request, `lists more than the limit of ${limit}`);
}

function listError({ service, operation }: RequestSummary, problem: string): OpenStackError {
  return new OpenStackError(`${PROJECT_NAMES[service]} ${problem}`, { service, operation, kind: 'unavailable' });
}

/**
 * The address of the page after `first`. Behind a proxy a link often names the wrong host, scheme or path, and some
 * releases drop filters from it, so it gives only the parameters that we did not send ourselves.
 */
function nextUrl(first: URL, link: string): URL {
  const url = new URL(first);
  for (const [name, value] of new URLSearchParams(/\?([^#]*)/.exec(link)?.[1])) {
    if (name === 'marker' || !first.searchParams.has(name)) url.searchParams.set(name, value);
  }
  return url;
}
