import { setImmediate as nextTurn } from 'node:timers/promises';

/** A `Clock` that stands still until a test moves it. */
export class ManualClock {
  #now = Date.parse('2030-01-01T00:00:00Z');
  #timers = new Set();

  now() {
    return this.#now;
  }

  after(ms, action) {
    const timer = { at: this.#now + ms, action };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** In how many milliseconds each timer is due, the soonest first. */
  get pending() {
    return [...this.#timers].map(({ at }) => at - this.#now).sort((a, b) => a - b);
  }

  /** Runs the timers that fall due, in order, giving the event loop a turn after each. */
  async advance(ms) {
    const end = this.#now + ms;
    for (;;) {
      await nextTurn();
      const [timer] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!timer) break;
      this.#timers.delete(timer);
      this.#now = Math.max(this.#now, timer.at);
      timer.action();
    }
    this.#now = end;
  }

  /** Lets time pass with no timer running, as in a frozen process. */
  jump(ms) {
    this.#now += ms;
  }
}
