// Decides what to write so that a resource has our tags and keeps everybody else's.
//
// Which tags and keys are ours is noted on the resource itself, as short hashes. The note therefore survives a
// move or a restore, and a label edit costs no write to Kubernetes. Like the mark, it is a stored format.
import { MARK_PREFIX } from '../../api/mark.js';
import { encodeMetadata, encodeTags, fold, mergeLosses, NOVA_TAGS, type Losses, type TagLimits } from './encode.js';
import type { DesiredTags } from './select.js';
import { digest } from '../ownership/mark.js';

const NOTE = `${MARK_PREFIX}ours:`;
const HASH_LENGTH = 10;
const METADATA_VALUE_LENGTH = 255;

const tagHash = (tag: string) => digest(`tag ${tag}`, HASH_LENGTH);
const keyHash = (key: string) => digest(`key ${key}`, HASH_LENGTH);
const isReserved = (name: string) => name.startsWith(MARK_PREFIX);

function unpack(texts: string[]): Set<string> {
  return new Set(texts.flatMap((text) => text.match(new RegExp(`.{${HASH_LENGTH}}`, 'g')) ?? []));
}

function pack(hashes: Iterable<string>, length: number): string[] {
  const all = [...new Set(hashes)].sort().join('');
  return all.match(new RegExp(`.{1,${length - (length % HASH_LENGTH)}}`, 'g')) ?? [];
}

function packedCount(hashes: number, length: number): number {
  return Math.ceil(hashes / Math.floor(length / HASH_LENGTH));
}

/** While a write of ours may still land, nothing is dropped from the note, or what it adds would look foreign. */
interface Caution {
  remember?: boolean;
}

/** For Neutron and Octavia, which replace the whole set at once. */
export function planTagSet(
  current: readonly string[],
  desiredTags: DesiredTags,
  limits: TagLimits,
  { remember }: Caution = {},
): Losses & { tags: string[]; changed: boolean } {
  const noted = unpack(current.filter((tag) => tag.startsWith(NOTE)).map((tag) => tag.slice(NOTE.length)));
  const others = current.filter((tag) => !tag.startsWith(NOTE) && !noted.has(tagHash(tag)));
  const noteLength = limits.length - NOTE.length;
  const most = Math.min(limits.count, desiredTags.tags.length + Object.keys(desiredTags.labels).length);
  const count = limits.count - packedCount(most + (remember ? noted.size : 0), noteLength);
  const { tags: ours, shortened, omitted } = encodeTags(desiredTags, { ...limits, count }, others);
  const note = pack([...ours.map(tagHash), ...(remember ? noted : [])], noteLength).map((text) => NOTE + text);
  const tags = [...new Set([...others, ...ours, ...note])];
  const changed = tags.length !== current.length || tags.some((tag) => !current.includes(tag));
  return { tags, changed, shortened, omitted };
}

/** In the order in which they must be made: the note forgets a tag only once it is gone, and names one before it is there. */
export interface ItemEdits extends Losses {
  removeTags: string[];
  removeKeys: string[];
  setMetadata: Record<string, string>;
  addTags: string[];
}

/** For servers, and for volumes, which have no `tags`. Both are edited an item at a time. */
export function planItems(
  current: { tags?: readonly string[]; metadata: Record<string, string> },
  desiredTags: DesiredTags,
  metadataQuota: number,
  { remember }: Caution = {},
): ItemEdits {
  const { tags = [], metadata } = current;
  const keys = Object.keys(metadata);
  const noteKeys = keys.filter((key) => key.startsWith(NOTE));
  const noted = unpack(noteKeys.map((key) => metadata[key] ?? ''));
  const ourTags = tags.filter((tag) => noted.has(tagHash(tag)));
  const ourKeys = keys.filter((key) => noted.has(keyHash(key)));

  const otherTags = tags.filter((tag) => !ourTags.includes(tag));
  const wanted = encodeTags(current.tags ? desiredTags : { labels: {}, tags: [] }, NOVA_TAGS, otherTags);

  const most = Math.min(metadataQuota, Object.keys(desiredTags.labels).length + (desiredTags.metadata?.length ?? 0));
  const hashCount = wanted.tags.length + most + (remember ? noted.size : 0);
  const noteItems = Math.max(noteKeys.length, packedCount(hashCount, METADATA_VALUE_LENGTH));
  const reserved = keys.filter(isReserved).length - noteKeys.length + noteItems;
  const otherKeys = keys.filter((key) => !isReserved(key) && !ourKeys.includes(key));
  // Nova deletes keys without regard to case, so one of ours that somebody has since given a twin can only be emptied.
  const isTwin = (key: string, among: string[]) => among.some((other) => fold(other) === fold(key));
  const twinned = ourKeys.filter((key) => isTwin(key, otherKeys));
  const unrelated = otherKeys.filter((key) => !isTwin(key, twinned));
  const room = metadataQuota - reserved - (otherKeys.length - unrelated.length) - twinned.length;
  const items = encodeMetadata(desiredTags, room, unrelated, twinned);
  items.metadata = { ...Object.fromEntries(twinned.map((key) => [key, ''])), ...items.metadata };

  const hashes = [...wanted.tags.map(tagHash), ...Object.keys(items.metadata).map(keyHash), ...(remember ? noted : [])];
  const everything = {
    ...items.metadata,
    ...Object.fromEntries(noteKeys.map((key) => [key, ''])),
    ...Object.fromEntries(pack(hashes, METADATA_VALUE_LENGTH).map((text, index) => [`${NOTE}${index}`, text])),
  };
  return {
    removeTags: ourTags.filter((tag) => !wanted.tags.includes(tag)),
    removeKeys: ourKeys.filter((key) => !Object.hasOwn(items.metadata, key)),
    setMetadata: Object.fromEntries(Object.entries(everything).filter(([key, value]) => metadata[key] !== value)),
    addTags: wanted.tags.filter((tag) => !tags.includes(tag)),
    ...mergeLosses([wanted, items]),
  };
}

export function hasEdits({ removeTags, removeKeys, setMetadata, addTags }: ItemEdits): boolean {
  return removeTags.length + removeKeys.length + Object.keys(setMetadata).length + addTags.length > 0;
}
