import type { Reply, Request } from './exchange.js';
import type { Fault, FaultContext } from './faults.js';

type Pattern = string | RegExp;

const fields = ['service', 'region', 'project', 'method', 'path', 'route'] as const;

/** The tests' own client. What it sends is neither counted nor disturbed. */
const OBSERVER = 'capo-ts-lab';

/** Every field that is given must fit. */
export type Match = Partial<Record<(typeof fields)[number], Pattern>> | ((request: Request) => boolean);

export interface Rule {
  /** The requests that it has caught. */
  readonly caught: Request[];
  remove(): void;
}

function matches(match: Match, request: Request): boolean {
  if (typeof match === 'function') return match(request);
  return fields.every((field) => {
    const pattern = match[field];
    if (pattern === undefined) return true;
    return typeof pattern === 'string' ? pattern === request[field] : pattern.test(request[field] ?? '');
  });
}

/** The requests that reach a server: their log, their counts, and the faults laid in their way. */
export class Traffic {
  /** Oldest first. */
  readonly requests: Request[] = [];
  /** Switch this off for a long run. `counts` goes on working, but `find` and `count` read the log. */
  logging = true;
  readonly #counts = new Map<string, number>();
  readonly #rules = new Set<{ match: Match; fault: Fault; times: number; caught: Request[] }>();

  find(match: Match = {}): Request[] {
    return this.requests.filter((request) => matches(match, request));
  }

  count(match: Match = {}): number {
    return this.find(match).length;
  }

  /** Keyed like `compute GET /servers/{id}`. */
  counts(): Record<string, number> {
    return Object.fromEntries(this.#counts);
  }

  /** Forgets the log and the counts. */
  reset(): void {
    this.requests.length = 0;
    this.#counts.clear();
  }

  /** Hands the requests that match to `fault`, all of them or the next `times`. Older rules come first. */
  intercept(match: Match, fault: Fault, { times = Infinity }: { times?: number } = {}): Rule {
    const caught: Request[] = [];
    const rule = { match, fault, times, caught };
    this.#rules.add(rule);
    return { caught, remove: () => void this.#rules.delete(rule) };
  }

  /** Removes every rule. */
  heal(): void {
    this.#rules.clear();
  }

  /** Records a request and takes it through the rules. `context.forward` is the server itself. */
  pass(request: Request, context: FaultContext): Promise<Reply | undefined> {
    if (request.headers['user-agent'] === OBSERVER) return context.forward();
    const key = `${request.service} ${request.method} ${request.route}`;
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    if (this.logging) this.requests.push(request);

    const rules = [...this.#rules];
    const forward = async (): Promise<Reply | undefined> => {
      for (let rule = rules.shift(); rule; rule = rules.shift()) {
        if (!this.#rules.has(rule) || !matches(rule.match, request)) continue;
        if (rule.caught.push(request) >= rule.times) this.#rules.delete(rule);
        return rule.fault(request, { ...context, forward });
      }
      return context.forward();
    };
    return forward();
  }
}
