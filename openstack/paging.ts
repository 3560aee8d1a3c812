import { z } from 'zod';

export const MAX_PAGES = 2000;
export const MAX_ITEMS = 200_000;
export const MAX_LIST_BYTES = 128 * 2 ** 20;

const links = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();

export interface Page<T> {
  items: T[];
  next?: string;
}

/** A page of the collection `key`. Glance links onward with `next`, and the others with `<key>_links`. */
export function pageSchema<T>(key: string, item: z.ZodType<T>): z.ZodType<Page<T>> {
  const items = z.array(item);
  return z.record(z.string(), z.unknown()).transform((body, context) => {
    const page = items.safeParse(body[key]);
    const onward = links.safeParse(body[`${key}_links`]);
    if (page.success && onward.success) {
      const next = onward.data?.find(({ rel }) => rel === 'next')?.href ?? body.next;
      return { items: page.data, next: typeof next === 'string' ? next : undefined };
    }
    const issue = page.error?.issues[0] ?? { path: ['links'], message: 'not a list of links' };
    context.addIssue({ code: 'custom', path: [key, ...issue.path], message: issue.message });
    return z.NEVER;
  });
}

/**
 * The address of the page after `first`. Behind a proxy a link often names the wrong host, scheme or path, and some
 * releases drop filters from it, so it gives only the parameters that we did not send ourselves.
 */
export function nextUrl(first: URL, link: string): URL {
  const url = new URL(first);
  for (const [name, value] of new URLSearchParams(/\?([^#]*)/.exec(link)?.[1])) {
    if (name === 'marker' || !first.searchParams.has(name)) url.searchParams.set(name, value);
  }
  return url;
}
