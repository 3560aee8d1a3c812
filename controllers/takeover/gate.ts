// Two providers that serve the same kinds would undo each other's work, so ours runs only while CAPO is away.
import { setMaxListeners } from 'node:events';
import { onAbort } from '../../runtime/abort.js';
import type { KubeClient, Selection } from '../../runtime/client.js';
import { sleep, type Clock } from '../../runtime/clock.js';
import { Informer } from '../../runtime/informer.js';
import type { Logger } from '../../runtime/log.js';
import { keyOf, type KubeObject, type Resource } from '../../runtime/objects.js';

const RECHECK_MS = 1000;
const REMINDER_MS = 60_000;

export const REMOVE_CAPO = 'run "clusterctl delete --infrastructure openstack", never with --include-crd';

interface Sign extends KubeObject {
  /** Of a Lease. */
  spec?: { holderIdentity?: string; renewTime?: string; leaseDurationSeconds?: number };
}

const component = { labelSelector: 'cluster.x-k8s.io/provider=infrastructure-openstack', metadataOnly: true };
const ADMISSION = 'admissionregistration.k8s.io/v1';

function source(apiVersion: string, kind: string, namespaced: boolean, selection: Selection) {
  const resource: Resource<Sign> = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced };
  return { resource, selection };
}

/** In whichever namespace CAPO was installed. */
const SOURCES = [
  source('apps/v1', 'Deployment', true, component),
  source(ADMISSION, 'ValidatingWebhookConfiguration', false, component),
  source(ADMISSION, 'MutatingWebhookConfiguration', false, component),
  source('coordination.k8s.io/v1', 'Lease', true, { fieldSelector: 'metadata.name=controller-leader-election-capo' }),
];

/** A Lease outlives its holder, since nothing deletes it. */
function isLive({ kind, spec = {} }: Sign, now: number): boolean {
  if (kind !== 'Lease') return true;
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = spec;
  return Boolean(holderIdentity) && Date.parse(renewTime) + leaseDurationSeconds * 1000 > now;
}

/** The objects that show that CAPO is installed or running. */
export async function signsOfCapo(kube: KubeClient, clock: Clock, signal: AbortSignal): Promise<KubeObject[]> {
  const lists = await Promise.all(SOURCES.map(({ resource, selection }) => kube.list(resource, selection, signal)));
  return lists.flat().filter((sign) => isLive(sign, clock.now()));
}

/** Runs `work` whenever CAPO is away, and aborts it as soon as CAPO is back. Resolves once `signal` has stopped it. */
export async function whileCapoIsAway(
  { kube, clock, log, signal }: { kube: KubeClient; clock: Clock; log: Logger; signal: AbortSignal },
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const informers = SOURCES.map(
    ({ resource, selection }) => new Informer(kube, resource, { ...selection, clock, log }),
  );
  const signs = () =>
    informers
      .flatMap((informer) => [...informer.all()])
      .filter((sign) => isLive(sign, clock.now()))
      .map(({ kind, metadata }) => `${kind} ${keyOf(metadata)}`)
      .join(', ');

  let turn: AbortController | undefined;
  onAbort(signal, () => turn?.abort(signal.reason));
  for (const informer of informers) informer.onChange(() => signs() && turn?.abort());
  await Promise.all(informers.map((informer) => informer.start(signal)));

  let told = { found: '', at: 0 };
  while (!signal.aborted) {
    const found = signs();
    if (!found) {
      told = { found, at: 0 };
      turn = new AbortController();
      setMaxListeners(0, turn.signal);
      await work(turn.signal);
      continue;
    }
    if (found !== told.found || clock.now() - told.at >= REMINDER_MS) {
      log.warn(`changing nothing while CAPO is here: found ${found}; to hand over, ${REMOVE_CAPO}`);
      told = { found, at: clock.now() };
    }
    await sleep(clock, RECHECK_MS, signal);
  }
}
