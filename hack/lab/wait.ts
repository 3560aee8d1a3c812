import { setTimeout as delay } from 'node:timers/promises';

export interface Patience {
  timeoutMs?: number;
  longestPauseMs?: number;
  /** Asked after each failed attempt; true ends the wait early. */
  hopeless?: () => boolean;
}

/** Tries `attempt` until it stops throwing. When time is up, the last error is the one thrown. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 120_000, longestPauseMs = 500, hopeless }: Patience = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 1.5, longestPauseMs)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline || hopeless?.()) throw error;
    }
    await delay(pauseMs);
  }
}
