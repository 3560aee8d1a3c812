// Turns labels into tags and metadata that the cloud is sure to take. Nova accepts a create call with colliding
// or four-byte tags and then leaves the server in BUILD for ever, so nothing doubtful may pass.
import { MARK_PREFIX } from '../../api/mark.js';
import type { DesiredTags, Labels } from './select.js';
import { digest } from '../ownership/mark.js';

export interface TagLimits {
  length: number;
  count: number;
  /** Matches each character that the service refuses. */
  refused: RegExp;
}

const UNSTORABLE = /[\p{Cc}\p{Cs}\u{10000}-\u{10FFFF}]/gu;
const UNSTORABLE_IN_VALUE = /[\p{Cs}\u{10000}-\u{10FFFF}\0]/gu;
const METADATA_KEY: Omit<TagLimits, 'count'> = { length: 255, refused: /[^a-zA-Z0-9_:. -]/gu };
const SUFFIX_LENGTH = 8;

export const NOVA_TAGS: TagLimits = { length: 60, count: 50, refused: /[\p{Cc}\p{Cs}\u{10000}-\u{10FFFF},/]/gu };
export const NEUTRON_TAGS: TagLimits = { length: 255, count: 50, refused: UNSTORABLE };

/** What did not reach the cloud as it was written, by label key, tag or metadata key. */
export interface Losses {
  shortened: string[];
  omitted: string[];
}

/** `others` are the tags of other people: they take up room, and ours must not collide with them. */
export function encodeTags(
  { tags, labels }: DesiredTags,
  limits: TagLimits,
  others: readonly string[] = [],
): Losses & { tags: string[]; bySource: Map<string, string> } {
  const wanted = [
    ...tags.map((tag) => ({ source: tag, text: tag })),
    ...inOrder(labels).map(([key, value]) => ({ source: key, text: tagPrefixOf(key) + value })),
  ];
  const { placed, ...losses } = place(wanted, limits, others);
  return {
    tags: placed.map(({ name }) => name),
    bySource: new Map(placed.map(({ source, name }) => [source, name])),
    ...losses,
  };
}

/** `present` are keys that stay whatever we choose. Room for them is already taken off `count`. */
export function encodeMetadata(
  { metadata = [], labels }: DesiredTags,
  count: number,
  otherKeys: readonly string[] = [],
  present: readonly string[] = [],
): Losses & { metadata: Record<string, string> } {
  const wanted = [
    ...metadata.map(({ key, value }) => ({ source: key, text: key, value })),
    ...inOrder(labels).map(([key, value]) => ({ source: key, text: encodeKey(key), value })),
  ];
  const { placed, shortened, omitted } = place(wanted, { ...METADATA_KEY, count: count + present.length }, [
    ...otherKeys,
    ...present,
  ]);
  const items = placed.map(({ source, name, value }): [string, string] => {
    const stored = value.replace(UNSTORABLE_IN_VALUE, '\uFFFD').slice(0, METADATA_KEY.length);
    if (stored !== value) shortened.push(source);
    return [name, stored];
  });
  return { metadata: Object.fromEntries(items), shortened, omitted };
}

export function mergeLosses(all: readonly Losses[]): Losses {
  return {
    shortened: [...new Set(all.flatMap(({ shortened }) => shortened))],
    omitted: [...new Set(all.flatMap(({ omitted }) => omitted))],
  };
}

/** What the tag of a label has before its value. */
export const tagPrefixOf = (key: string) => `${encodeKey(key)}=`;

/** No label key contains a colon, so this can be undone. */
function encodeKey(key: string): string {
  return key.replace('/', ':');
}

function inOrder(labels: Labels): [string, string][] {
  return Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Gives each text a name that is valid and unlike every other, first come first served. */
function place<T extends { source: string; text: string }>(
  wanted: T[],
  limits: TagLimits,
  others: readonly string[],
): Losses & { placed: (T & { name: string })[] } {
  const result: Losses & { placed: (T & { name: string })[] } = { placed: [], shortened: [], omitted: [] };
  const foreign = new Set(others);
  const taken = new Set(others.map(fold));
  const seen = new Set<string>();
  let room = limits.count - others.length;

  for (const item of wanted) {
    const { source, text } = item;
    if (seen.has(text)) continue;
    seen.add(text);

    const usable = (name: string) => foreign.has(name) || !taken.has(fold(name));
    const clean = text.replace(limits.refused, '_');
    // A name of dots would be read as a path in a URL, and `__proto__` does not survive being read back.
    const fits = clean === text && text.length <= limits.length && !/^(\.*|__proto__)$/.test(text) && usable(text);
    const name = fits ? text : `${clean.slice(0, limits.length - SUFFIX_LENGTH - 1)}-${digest(text, SUFFIX_LENGTH)}`;

    if (fold(name).startsWith(MARK_PREFIX) || !usable(name) || (room <= 0 && !foreign.has(name))) {
      result.omitted.push(source);
      continue;
    }
    if (!foreign.delete(name)) room--;
    taken.add(fold(name));
    result.placed.push({ ...item, name });
    if (!fits) result.shortened.push(source);
  }
  return result;
}

/** Equal for texts that MySQL's default collations hold equal: they ignore case, accents and trailing spaces. */
export function fold(text: string): string {
  if (/^[!-~]*$/.test(text)) return text.toLowerCase();
  return text.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('ß', 's').toUpperCase().toLowerCase().trimEnd();
}
