// A mark is the text `capo-ts:v1:<owner>:<slot>`. We write it on each cloud resource that we create, as proof that the
// resource is ours. The owner is a hash that stands for one Kubernetes object. The slot is the resource's key among that
// object's resources, such as `server` or `port.0`.
//
// Marks are a stored format: whatever is written here, every later release must read.
import { createHash } from 'node:crypto';
import { MARK_PREFIX } from '../../api/mark.js';
import type { Mark } from '../resource-kind.js';

/** The metadata item that holds the mark of a server or a volume. */
export const MARK_KEY = `${MARK_PREFIX}owner`;

const TEXT_LIMIT = 255;
const MARK = new RegExp(`(?:^| )${MARK_PREFIX}v1:([0-9a-f]{24}):([a-z0-9.-]+)$`);

export type SlotFilter = (slot: string) => boolean;
export const everySlot: SlotFilter = () => true;

export function digest(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** It includes the name, so that a copy owns nothing. It leaves out the UID, which `clusterctl move` changes. */
export function ownerHash(kind: string, namespace: string, name: string, nonce: string): string {
  return digest([kind, namespace, name, nonce].join('\n'), 24);
}

/** Makes users' text fit to be one part of a slot, and keeps different texts different. */
export function slotPart(text: string): string {
  return /^[a-z0-9]+(-[a-z0-9]+)*$/.test(text) && text.length <= 40 ? text : `--${digest(text, 16)}`;
}

export function kindOfSlot(slot: string): string {
  return slot.split('.', 1).join();
}

export function formatMark({ owner, slot }: Mark): string {
  return `${MARK_PREFIX}v1:${owner}:${slot}`;
}

/** Reads the mark at the end of a description, a name or a metadata value. */
export function parseMark(text: string | undefined): Mark | undefined {
  const [, owner, slot] = MARK.exec(text ?? '') ?? [];
  return owner && slot ? { owner, slot } : undefined;
}

/** Ends the text with this mark, or with none. The text is cut if both do not fit. */
export function withMark(text: string, mark: Mark | undefined): string {
  const plain = text.replace(MARK, '');
  if (!mark) return plain;
  const suffix = formatMark(mark);
  return `${plain.slice(0, TEXT_LIMIT - suffix.length - 1)} ${suffix}`.trimStart();
}
