import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Clock } from './clock.js';

/** Remembers texts for a while, in bounded memory. It keeps only digests, so a text may be long or secret. */
export class RecentSet {
  readonly #digests: LRUCache<string, true>;

  constructor(clock: Clock, { size, forMs }: { size: number; forMs: number }) {
    // `max` would allocate room for every entry at once, while `maxSize` lets the cache grow as it fills.
    // An entry is still there in the last millisecond of its `ttl`.
    this.#digests = new LRUCache({ maxSize: size, ttl: forMs - 1, ttlResolution: 0, perf: clock });
  }

  has(text: string): boolean {
    return this.#digests.has(hash('sha256', text, 'base64'));
  }

  add(text: string): void {
    this.#digests.set(hash('sha256', text, 'base64'), true, { size: 1 });
  }
}
