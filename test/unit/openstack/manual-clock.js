import { setImmediate as turn } from 'node:timers/promises';

/** A clock that stands still until it is advanced. */
export function manualClock(start = Date.UTC(2030, 0, 1)) {
  let now = start;
  const timers = new Set();
  return {
    now: () => now,
    after(ms, action) {
      const timer = { at: now + ms, action };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    get pending() {
      return timers.size;
    },
    /** Fires the timers on the way in order, and lets what each one started run before the next. */
    async advance(ms) {
      const end = now + ms;
      for (;;) {
        await turn();
        const [next] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
        if (!next) break;
        timers.delete(next);
        now = Math.max(now, next.at);
        next.action();
      }
      now = end;
    },
  };
}
