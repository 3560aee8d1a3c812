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

function listen(signal: AbortSignal): Set<() => void> {
  const actions = new Set<() => void>();
  waiting.set(signal, actions);
  signal.addEventListener('abort', () => actions.forEach((action) => action()), { once: true });
  return actions;
}
