import { onAbort } from '../runtime/abort.js';

/** Waits for work that other callers share: an abort ends this caller's wait, and leaves the work running. */
export function joinShared<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- as throwIfAborted() does
    const removeListener = onAbort(signal, () => reject(signal.reason));
    work.finally(removeListener).then(resolve, reject);
  });
}
