import type { Clock } from '../../runtime/clock.js';
import type { Priority } from '../../runtime/priority.js';

const LEAST_BUILDS = 5;
/** So that neither a build that never ends nor a project that never rests keeps anybody waiting. */
const LONGEST_MS = 300_000;

export type Wake = (priority: Priority) => void;

/** The stretch from when a project builds several servers at once until it builds none. Side work waits for its end. */
export class Rush {
  readonly #building = new Set<string>();
  readonly #waiting = new Set<Wake>();
  #endsAt: number | undefined;

  constructor(private readonly clock: Clock) {}

  note(serverId: string, building: boolean): void {
    if (building) this.#building.add(serverId);
    else this.#building.delete(serverId);
    if (this.#building.size >= LEAST_BUILDS) this.#endsAt ??= this.clock.now() + LONGEST_MS;
  }

  /** Whether there is a rush. If so, `wake` is called at its end. */
  holds(wake: Wake): boolean {
    if (!this.#isOn) return false;
    this.#waiting.add(wake);
    return true;
  }

  /** Call after each look at the servers. */
  review(): void {
    if (this.#isOn) return;
    if (this.#building.size < LEAST_BUILDS) this.#endsAt = undefined;
    for (const wake of this.#waiting) wake('background');
    this.#waiting.clear();
  }

  get #isOn(): boolean {
    return this.#building.size > 0 && this.clock.now() < (this.#endsAt ?? -Infinity);
  }
}
