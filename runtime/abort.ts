const waiting = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Runs `action` when `signal` aborts, or at once if it has. Returns a function that cancels this. We avoid
 * `addEventListener` because it scans all listeners, and thousands of requests share the manager's signal.
 */
export function onAbort(signal: AbortSignal, action: () => void): () => void {
  if (signal.aborted) {
    action();
    return () => undefined;
  }
  const actions = waiting.get(signal) ?? listen(signal);
  actions.add(action);
  return () => actions.delete(action);
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, resolve));
}

/** Waits for work that other callers share: an abort ends this caller's wait, and leaves the work running. */
export function joinShared<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- as throwIfAborted() does
    const removeListener = onAbort(signal, () => reject(signal.reason));
    work.finally(removeListener).then(resolve, reject);
  });
}

function listen(signal: AbortSignal): Set<() => void> {
  const actions = new Set<() => void>();
  waiting.set(signal, actions);
  signal.addEventListener('abort', () => actions.forEach((action) => action()), { once: true });
  return actions;
}
