// Decides what to write so that a resource has our tags and keeps everybody else's.
//
// Each resource carries a list of which tags and keys are ours, as short hashes. That list therefore survives a move or
// a restore, and a label edit needs no write to Kubernetes. Like the mark, it is a stored format.
import { MARK_PREFIX } from '../../api/mark.js';
import { encodeMetadata, encodeTags, fold, mergeLosses, NOVA_TAGS, type Losses, type TagLimits } from './encode.js';
import type { DesiredTags } from './select.js';
import { digest } from '../ownership/mark.js';

const HASHES = `${MARK_PREFIX}ours:`;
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

interface Options {
  /** Set while an earlier write may still be applied. Without their hashes, the tags that it adds would look like others'. */
  keepOldHashes?: boolean;
}

/** For Neutron and Octavia, which replace the whole set at once. */
export function planTagSet(
  current: readonly string[],
  desiredTags: DesiredTags,
  limits: TagLimits,
  { keepOldHashes }: Options = {},
): Losses & { tags: string[]; added: string[]; changed: boolean } {
  const ourHashes = unpack(current.filter((tag) => tag.startsWith(HASHES)).map((tag) => tag.slice(HASHES.length)));
  const others = current.filter((tag) => !tag.startsWith(HASHES) && !ourHashes.has(tagHash(tag)));
  const listLength = limits.length - HASHES.length;
  const most = Math.min(limits.count, desiredTags.tags.length + Object.keys(desiredTags.labels).length);
  const count = limits.count - packedCount(most + (keepOldHashes ? ourHashes.size : 0), listLength);
  const { tags: ours, shortened, omitted } = encodeTags(desiredTags, { ...limits, count }, others);
  const list = pack([...ours.map(tagHash), ...(keepOldHashes ? ourHashes : [])], listLength).map(
    (text) => HASHES + text,
  );
  const tags = [...new Set([...others, ...ours, ...list])];
  const added = tags.filter((tag) => !current.includes(tag));
  return { tags, added, changed: tags.length !== current.length || added.length > 0, shortened, omitted };
}

/** Made in this order, a tag's hash is written before the tag, and removed only after it. */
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
  { keepOldHashes }: Options = {},
): ItemEdits {
  const { tags = [], metadata } = current;
  const keys = Object.keys(metadata);
  const listKeys = keys.filter((key) => key.startsWith(HASHES));
  const ourHashes = unpack(listKeys.map((key) => metadata[key] ?? ''));
  const ourTags = tags.filter((tag) => ourHashes.has(tagHash(tag)));
  const ourKeys = keys.filter((key) => ourHashes.has(keyHash(key)));

  const otherTags = tags.filter((tag) => !ourTags.includes(tag));
  const wanted = encodeTags(current.tags ? desiredTags : { labels: {}, tags: [] }, NOVA_TAGS, otherTags);

  const most = Math.min(metadataQuota, Object.keys(desiredTags.labels).length + (desiredTags.metadata?.length ?? 0));
  const hashCount = wanted.tags.length + most + (keepOldHashes ? ourHashes.size : 0);
  const listItems = Math.max(listKeys.length, packedCount(hashCount, METADATA_VALUE_LENGTH));
  const reserved = keys.filter(isReserved).length - listKeys.length + listItems;
  const otherKeys = keys.filter((key) => !isReserved(key) && !ourKeys.includes(key));
  // Nova deletes keys without regard to case, so if somebody has added one of ours in another case, ours can only be emptied.
  const collides = (key: string, among: string[]) => among.some((other) => fold(other) === fold(key));
  const colliding = ourKeys.filter((key) => collides(key, otherKeys));
  const unrelated = otherKeys.filter((key) => !collides(key, colliding));
  const room = metadataQuota - reserved - (otherKeys.length - unrelated.length) - colliding.length;
  const items = encodeMetadata(desiredTags, room, unrelated, colliding);
  items.metadata = { ...Object.fromEntries(colliding.map((key) => [key, ''])), ...items.metadata };

  const hashes = [
    ...wanted.tags.map(tagHash),
    ...Object.keys(items.metadata).map(keyHash),
    ...(keepOldHashes ? ourHashes : []),
  ];
  const everything = {
    ...items.metadata,
    ...Object.fromEntries(listKeys.map((key) => [key, ''])),
    ...Object.fromEntries(pack(hashes, METADATA_VALUE_LENGTH).map((text, index) => [`${HASHES}${index}`, text])),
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
