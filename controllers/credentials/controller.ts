// Releases the finalizers on Secrets and ClusterIdentities that nobody needs any more. It works from the state
// alone, so a crash between a cluster's end and the release of its credentials leaves nothing stuck. It also keeps
// the label for `clusterctl move` in step with whether a Secret is shared.
import type { OpenStackClusterIdentity } from '../../api/index.js';
import type { Informer } from '../../runtime/informer.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import { WorkQueue } from '../../runtime/queue.js';
import { MOVE_LABEL, secrets, type Secret } from '../kubernetes/other-kinds.js';
import { editorOf, hasMovedAway } from '../kubernetes/metadata.js';
import type { Controller, Dependencies } from '../framework/dependencies.js';
import { hasMoveLabel, hasUsersMoveLabel, isShared } from './move-label.js';
import {
  identityKeys,
  keysLeadingTo,
  namespaceOfFinalizer,
  needsFinalizer,
  type User,
} from '../kubernetes/credential-users.js';

const SHARED_SECRET_ADVICE = `this Secret has the label ${MOVE_LABEL}, so moving one namespace can delete it while another still uses it; remove the label`;

/** `users` are the informers of the kinds that put finalizers on credentials. */
export function credentialsController(
  deps: Dependencies,
  users: Pick<Informer<User>, 'resource' | 'byIndex' | 'count' | 'onChange'>[],
  onlyNamespace: string | undefined,
): Controller {
  const { kube, informers } = deps;

  async function isNeeded(key: string, finalizer: string, signal: AbortSignal): Promise<boolean> {
    const namespace = namespaceOfFinalizer(finalizer);
    if (!namespace || (onlyNamespace && namespace !== onlyNamespace)) return true;
    const cachedKeys = keysLeadingTo(key, informers.identities.all());
    const cached = users.flatMap((informer) => cachedKeys.flatMap((each) => informer.byIndex('identity', each)));
    if (cached.some((user) => needsFinalizer(user, finalizer))) return true;

    // The informers may lag, and do not show what another instance of the manager looks after.
    const keys = keysLeadingTo(key, await kube.list(informers.identities.resource, {}, signal));
    const usesThem = (user: User) => identityKeys(user).some((each) => keys.includes(each));
    for (const { resource } of users) {
      const stored = await kube.list(resource, { namespace }, signal);
      if (stored.some((user) => needsFinalizer(user, finalizer) && usesThem(user))) return true;
    }
    return false;
  }

  async function release<T extends KubeObject>(informer: Informer<T>, key: string, signal: AbortSignal) {
    const object = informer.get(key.slice(key.indexOf(':') + 1));
    if (!object?.metadata.finalizers || hasMovedAway(object)) return undefined;
    const finalizers = [];
    for (const each of object.metadata.finalizers) if (await isNeeded(key, each, signal)) finalizers.push(each);
    if (finalizers.length < object.metadata.finalizers.length) {
      await editorOf(kube, informer, signal).patch(object, { metadata: { finalizers } });
    }
    return undefined;
  }

  async function syncMoveLabel(key: string, signal: AbortSignal): Promise<void> {
    const cached = informers.secrets.get(key.slice(key.indexOf(':') + 1));
    if (!cached || hasMovedAway(cached)) return;
    const label = (secret: Secret, value: string | null) =>
      editorOf(kube, informers.secrets, signal).patch(secret, { metadata: { labels: { [MOVE_LABEL]: value } } });
    if (!isShared(informers, cached.metadata)) {
      const isUsed = users.some((informer) => informer.count('identity', key) > 0);
      if (isUsed && !hasMoveLabel(cached)) await label(cached, '');
    } else if (hasMoveLabel(cached)) {
      const stored = await kube.get(secrets, cached.metadata, signal);
      if (!stored) return;
      if (!hasUsersMoveLabel(stored)) await label(stored, null);
      else deps.events.warning(cached, 'SharedSecretWouldMove', SHARED_SECRET_ADVICE);
    }
  }

  const queue = new WorkQueue({
    name: 'credentials',
    clock: deps.clock,
    log: deps.log,
    workersPerGroup: 4,
    // By namespace, so that one tenant's Secrets hold up nobody else's. The identities are one group.
    groupOf: (key) => (key.startsWith('Secret:') ? key.split('/', 1).join() : ''),
    async work(key, { signal }) {
      if (!key.startsWith('Secret:')) return release(informers.identities, key, signal);
      await syncMoveLabel(key, signal);
      return release(informers.secrets, key, signal);
    },
  });

  const addIdentity = (identity: OpenStackClusterIdentity | undefined) => {
    if (!identity) return;
    queue.add(`ClusterIdentity:${identity.metadata.name}`);
    queue.add(`Secret:${keyOf(identity.spec.secretRef)}`);
  };
  const onUser = (before: User | undefined, after: User | undefined) => {
    const kept = after ? identityKeys(after) : [];
    for (const key of before ? identityKeys(before) : []) {
      if (kept.includes(key)) continue;
      queue.add(key);
      addIdentity(informers.identities.get(key.replace('ClusterIdentity:', '')));
    }
  };
  for (const informer of users) informer.onChange(onUser);
  informers.identities.onChange((before, after) => [before, after].forEach(addIdentity));
  informers.secrets.onChange((_, after) => after && queue.add(`Secret:${keyOf(after.metadata)}`));

  return {
    queue,
    resync() {
      for (const { metadata } of informers.secrets.all()) queue.add(`Secret:${keyOf(metadata)}`);
      for (const identity of informers.identities.all()) addIdentity(identity);
    },
  };
}
