import { distance } from 'fastest-levenshtein';
import { unlessUnanswered } from './failures.js';
import { few, UserError } from '../user-error.js';

interface Named {
  id?: string;
  name: string;
}

export interface Search {
  noun: string;
  /** What the user wrote: a name, or the id or filter as an object. */
  wanted: string | Record<string, unknown>;
  /** Such as `in project demo`. */
  where: string;
  /** Every name that there is, to suggest from. Asked for only when nothing matches. */
  names: () => Promise<string[]> | string[];
  /** Matches that the search leaves out, and that the project can use by id. `note` says what each is. */
  unlisted?: () => Promise<{ id: string; note: string }[]>;
}

/** The one match, or a error that names the near misses or the candidates. */
export async function exactlyOne<T extends Named>(matches: T[], search: Search): Promise<T> {
  const [first] = await atLeastOne(matches, search);
  if (matches.length === 1) return first;
  const candidates = few(matches.map(({ id, name }) => `${JSON.stringify(name)} (${id ?? 'no id'})`).sort());
  throw new UserError(
    'ReferenceAmbiguous',
    `${subjectOf(search)} has ${matches.length} matches ${search.where}: ${candidates}; use an id or a narrower filter`,
  );
}

export async function atLeastOne<T>([first, ...rest]: T[], search: Search): Promise<[T, ...T[]]> {
  if (first !== undefined) return [first, ...rest];
  throw new UserError('ReferenceNotFound', `${subjectOf(search)} not found ${search.where}; ${await advice(search)}`);
}

async function advice(search: Search): Promise<string> {
  const unlisted = (search.unlisted && (await unlessUnanswered(search.unlisted()))) ?? [];
  if (unlisted.length > 0) {
    const offers = unlisted.map(({ id, note }) => `${id} (${note})`).sort();
    return `to use one that is not listed by default, give its id: ${few(offers, 3)}`;
  }
  const listed = await unlessUnanswered(Promise.resolve(search.names()));
  if (!listed) return 'check the spelling';
  const name = nameIn(search);
  const names = [...new Set(listed)].filter(Boolean).sort();
  const quoted = (list: string[]) => list.map((each) => JSON.stringify(each));
  if (name !== undefined && names.includes(name)) return 'one has that name, but does not fit the rest';
  const near = name === undefined ? [] : nearMisses(name, names);
  if (near.length > 0) return `did you mean ${quoted(near).join(' or ')}?`;
  return names.length > 0 ? `choose from ${few(quoted(names))}` : 'there are none, so create it first';
}

export function nearMisses(name: string, names: readonly string[]): string[] {
  const scored = names.map((other) => ({ other, edits: distance(name.toLowerCase(), other.toLowerCase()) }));
  const best = scored.reduce((least, { edits }) => Math.min(least, edits), Math.max(2, name.length / 3));
  return scored
    .filter(({ edits }) => edits <= best)
    .slice(0, 3)
    .map(({ other }) => other);
}

function nameIn({ wanted }: Search): string | undefined {
  const name = typeof wanted === 'string' ? wanted : wanted.name;
  return typeof name === 'string' ? name : undefined;
}

function subjectOf(search: Search): string {
  const { noun, wanted } = search;
  const nameOnly = typeof wanted === 'string' || Object.keys(wanted).length === 1;
  return `${noun} ${JSON.stringify(nameOnly ? (nameIn(search) ?? wanted) : wanted)}`;
}
