import { createHash } from 'node:crypto';
import type { Clock } from './clock.js';

/** Remembers texts for a while, in bounded memory. It keeps only digests, so a text may be long or secret. */
export class RecentSet {
  readonly #expiries = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly limits: { size: number; forMs: number },
  ) {}

  has(text: string): boolean {
    return (this.#expiries.get(digest(text)) ?? -Infinity) > this.clock.now();
  }

  add(text: string): void {
    const key = digest(text);
    this.#expiries.delete(key);
    this.#expiries.set(key, this.clock.now() + this.limits.forMs);
    for (const oldest of this.#expiries.keys()) {
      if (this.#expiries.size <= this.limits.size) break;
      this.#expiries.delete(oldest);
    }
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}
