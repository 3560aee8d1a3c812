// Two providers that serve the same kinds would undo each other's work, so ours runs only while CAPO is away.
import { setMaxListeners } from 'node:events';
import { few } from '../../cloud/user-error.js';
import { onAbort } from '../../runtime/abort.js';
import type { KubeClient } from '../../runtime/client.js';
import { sleep, type Clock } from '../../runtime/clock.js';
import { Informer } from '../../runtime/informer.js';
import type { Logger } from '../../runtime/log.js';
import { titleOf } from '../../runtime/objects.js';
import { IF_IT_IS_CAPO, classifySigns, REMOVE_CAPO, SOURCES, type Sign } from './signs.js';

const RECHECK_MS = 1000;
const REMINDER_MS = 60_000;

interface Options {
  kube: KubeClient;
  clock: Clock;
  log: Logger;
  signal: AbortSignal;
  /** Where the operator says that CAPO may be. */
  namespaces: readonly string[];
}

/** Runs `work` whenever CAPO is away, and aborts it as soon as CAPO is back. Resolves once `signal` has stopped it. */
export async function whileCapoIsAway(
  { kube, clock, log, signal, namespaces }: Options,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const informers = SOURCES.map(
    ({ resource, selection }) => new Informer(kube, resource, { ...selection, clock, log, trim }),
  );
  let lastIgnored = '';
  const findCapo = (): string => {
    const objects = informers.flatMap((informer) => [...informer.all()]);
    const signs = classifySigns(objects, namespaces, clock.now());
    const ignored = few(signs.ignored.map(titleOf));
    if (ignored && ignored !== lastIgnored) log.warn(`ignoring ${ignored}; ${IF_IT_IS_CAPO}`);
    lastIgnored = ignored;
    return signs.counted.map(titleOf).join(', ');
  };

  let currentRun: AbortController | undefined;
  onAbort(signal, () => currentRun?.abort(signal.reason));
  await Promise.all(informers.map((informer) => informer.start(signal)));
  // A list of thousands that a tenant has made is classified once, and not after each of them.
  let isCheckDue = false;
  const checkSoon = (): void => {
    if (isCheckDue) return;
    isCheckDue = true;
    queueMicrotask(() => {
      isCheckDue = false;
      if (findCapo()) currentRun?.abort();
    });
  };
  for (const informer of informers) informer.onChange(checkSoon);

  let lastWarning = { found: '', at: 0 };
  while (!signal.aborted) {
    const found = findCapo();
    if (!found) {
      lastWarning = { found, at: 0 };
      currentRun = new AbortController();
      setMaxListeners(0, currentRun.signal);
      await work(currentRun.signal);
      continue;
    }
    if (found !== lastWarning.found || clock.now() - lastWarning.at >= REMINDER_MS) {
      log.warn(
        `changing nothing while CAPO is here: found ${found}; to hand over, ${REMOVE_CAPO}; if a tenant made it, leave its namespace out of --capo-namespaces`,
      );
      lastWarning = { found, at: clock.now() };
    }
    await sleep(clock, RECHECK_MS, signal);
  }
}

/** Annotations can be large, and any tenant can make objects that are listed here. */
function trim({ metadata: { name, namespace, uid, resourceVersion }, ...sign }: Sign): Sign {
  return { ...sign, metadata: { name, namespace, uid, resourceVersion } };
}
