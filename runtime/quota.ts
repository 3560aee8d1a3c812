/** A tenant has asked for more than its share. The message names the limit. */
export class LimitError extends Error {
  override readonly name = 'LimitError';
}

/** The namespaces that some work is done for. There are several when their credentials are equal. */
export type Namespaces = () => Iterable<string>;

export interface Reservation {
  /** Sets the reserved amount. If there is no room, it throws a `LimitError` and keeps the earlier amount. */
  resize(amount: number): void;
  /** Frees the reservation. A later `resize` has no effect. */
  release(): void;
}

interface Limit {
  amount: number;
  message: string;
}

interface Holder {
  amount: number;
  account?: Account;
  ended?: boolean;
  onRevoked?: (error: LimitError) => void;
}

interface Account {
  namespace: string;
  amount: number;
  holders: Set<Holder>;
}

/**
 * Divides a resource, such as memory, among namespaces. When the whole process runs short, the namespace that holds the
 * most loses reservations, so that no namespace is refused only because others came first.
 */
export class Quota {
  readonly #accounts = new Map<string, Account>();
  #total = 0;

  constructor(private readonly limits: { namespace: Limit; process?: Limit }) {}

  /** `onRevoked` is called if the reservation is evicted. It must free what was reserved. */
  reserve(namespaces: Namespaces, onRevoked?: Holder['onRevoked']): Reservation {
    const holder: Holder = { amount: 0, onRevoked };
    return {
      resize: (amount) => {
        if (holder.ended) return;
        if (holder.account && amount <= holder.amount) this.#charge(holder, holder.account.namespace, amount);
        else this.#grow(holder, namespaces, amount);
      },
      release: () => this.#end(holder),
    };
  }

  #grow(holder: Holder, namespaces: Namespaces, amount: number): void {
    const used = (namespace: string): number => this.#accounts.get(namespace)?.amount ?? 0;
    const usedWith = (namespace: string): number =>
      used(namespace) + amount - (holder.account?.namespace === namespace ? holder.amount : 0);
    // Shared work is charged to a namespace that has room, so that a full one cannot block it for the others.
    let chargedNamespace = holder.account?.namespace;
    const isFull = (namespace: string): boolean => usedWith(namespace) > this.limits.namespace.amount;
    if (chargedNamespace === undefined || isFull(chargedNamespace) || this.#overflows(amount - holder.amount))
      chargedNamespace = largest(namespaces(), (namespace) => -usedWith(namespace)) ?? '';
    if (isFull(chargedNamespace)) throw new LimitError(this.limits.namespace.message);

    while (this.#overflows(amount - holder.amount)) {
      const error = new LimitError(this.limits.process?.message);
      const fullest = largest(this.#accounts.values(), (account) => account.amount);
      const others = [...(fullest?.holders ?? [])].filter((each) => each !== holder);
      const evicted = largest(others, (each) => each.amount);
      if (!evicted || (fullest?.amount ?? 0) <= usedWith(chargedNamespace)) throw error;
      this.#end(evicted);
      evicted.onRevoked?.(error);
    }
    this.#charge(holder, chargedNamespace, amount);
  }

  #overflows(more: number): boolean {
    return this.#total + more > (this.limits.process?.amount ?? Infinity);
  }

  #charge(holder: Holder, namespace: string, amount: number): void {
    this.#refund(holder);
    const account = this.#accounts.get(namespace) ?? { namespace, amount: 0, holders: new Set() };
    this.#accounts.set(namespace, account);
    account.holders.add(holder);
    account.amount += amount;
    this.#total += amount;
    holder.account = account;
    holder.amount = amount;
  }

  #refund(holder: Holder): void {
    const { account, amount } = holder;
    if (!account) return;
    account.holders.delete(holder);
    account.amount -= amount;
    this.#total -= amount;
    if (account.holders.size === 0) this.#accounts.delete(account.namespace);
    holder.account = undefined;
    holder.amount = 0;
  }

  #end(holder: Holder): void {
    holder.ended = true;
    this.#refund(holder);
  }
}

function largest<T>(items: Iterable<T>, sizeOf: (item: T) => number): T | undefined {
  let found: T | undefined;
  for (const item of items) if (found === undefined || sizeOf(item) > sizeOf(found)) found = item;
  return found;
}
