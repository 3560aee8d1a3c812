import type { IdentityRef, OpenStackClusterIdentity } from '../../api/index.js';
import { Memo } from '../../cloud/cache/memo.js';
import { UserError } from '../../cloud/user-error.js';
import type { Projects } from '../../cloud/projects.js';
import type { CloudConfig } from '../../openstack/config.js';
import type { Call } from '../../openstack/session.js';
import type { KubeClient } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import { hasStatus } from '../../runtime/errors.js';
import type { Informer } from '../../runtime/informer.js';
import { keyOf, type KubeObject, type ObjectRef } from '../../runtime/objects.js';
import type { Informers } from '../kubernetes/informers.js';
import { MOVE_LABEL, secrets, type Secret } from '../kubernetes/other-kinds.js';
import { editorOf, hasFinalizer, hasMovedAway, isDeleting } from '../kubernetes/metadata.js';
import type { Credentials, Login } from '../framework/dependencies.js';
import { hasMoveLabel, isShared } from './move-label.js';
import { CLOUDS_KEY, configFromSecret } from './secret.js';
import { selects } from './selector.js';
import { CREDENTIALS_LABEL, credentialsFinalizerOf } from '../kubernetes/credential-users.js';

const FINALIZER_ATTEMPTS = 5;

interface Options {
  kube: KubeClient;
  informers: Informers;
  projects: Projects;
  clock: Clock;
  signal: AbortSignal;
  caCerts?: string;
}

/** Reads credentials from Secrets and ClusterIdentities, and puts their users' finalizers on them. */
export class SecretCredentials implements Credentials {
  readonly #configs = new WeakMap<Secret, Map<string, CloudConfig>>();
  readonly #reads: Memo<Secret>;
  readonly #finalizerWrites: Memo<void>;

  constructor(private readonly options: Options) {
    this.#reads = new Memo(options.clock, 0);
    this.#finalizerWrites = new Memo(options.clock, 0);
  }

  async read(user: KubeObject, ref: IdentityRef): Promise<CloudConfig> {
    return this.#config((await this.#find(user.metadata.namespace ?? '', ref)).secret, ref);
  }

  async open(user: KubeObject, ref: IdentityRef, call: Call): Promise<Login> {
    const { informers, projects } = this.options;
    const { namespace = '' } = user.metadata;
    const { identity, secret } = await this.#find(namespace, ref);
    const config = this.#config(secret, ref);
    return {
      project: await projects.open(config, call, namespace),
      config,
      addFinalizer: async ({ required }) => {
        if (identity) await this.#addFinalizer(informers.identities, identity, credentialsFinalizerOf(user), required);
        await this.#addFinalizer(informers.secrets, secret, credentialsFinalizerOf(user), required);
      },
    };
  }

  /** The API server lets a delete that is under way pass a finalizer that was just added, so credentials can still go. */
  async reopen(user: KubeObject, ref: IdentityRef, last: CloudConfig, call: Call): Promise<Login> {
    try {
      return await this.open(user, ref, call);
    } catch (error) {
      if (!(error instanceof UserError) || error.reason !== 'CredentialsNotFound') throw error;
      return {
        project: await this.options.projects.open(last, call, user.metadata.namespace),
        config: last,
        addFinalizer: () => Promise.resolve(),
      };
    }
  }

  async #find(namespace: string, ref: IdentityRef) {
    const identity = ref.type === 'ClusterIdentity' ? this.#identity(ref.name, namespace) : undefined;
    return { identity, secret: await this.#secret(identity?.spec.secretRef ?? { namespace, name: ref.name }) };
  }

  #identity(name: string, namespace: string): OpenStackClusterIdentity {
    const { identities, namespaces } = this.options.informers;
    const identity = identities.get(name);
    if (!identity) throw new UserError('CredentialsNotFound', `OpenStackClusterIdentity ${name} not found; create it`);
    const selector = identity.spec.namespaceSelector;
    const metadata = namespaces.get(namespace)?.metadata;
    if (!selector || (metadata && selects(selector, metadata.labels))) return identity;
    throw new UserError(
      'CredentialsNotAllowed',
      `the namespaceSelector of OpenStackClusterIdentity ${name} does not select namespace ${namespace}; label the namespace or use other credentials`,
    );
  }

  /** Labelling a Secret brings it into our watch, and has `clusterctl move` take it along unless it is shared. */
  async #secret(ref: ObjectRef): Promise<Secret> {
    const { kube, informers, signal } = this.options;
    const key = keyOf(ref);
    if (!/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(ref.name)) {
      const advice = "name one in the object's own namespace, or use a ClusterIdentity";
      throw new UserError(
        'CredentialsInvalid',
        `${JSON.stringify(ref.name)} is not a valid name for a Secret; ${advice}`,
      );
    }
    const cached = informers.secrets.get(key);
    const lacksMoveLabel = (secret: Secret) => !hasMoveLabel(secret) && !isShared(informers, ref);
    if (cached && !lacksMoveLabel(cached)) return cached;
    return this.#reads.get(key, async () => {
      const secret = await kube.get(secrets, ref, signal);
      if (!secret)
        throw new UserError('CredentialsNotFound', `Secret ${key} not found; create it, with the key ${CLOUDS_KEY}`);
      if (secret.data?.[CLOUDS_KEY] === undefined) {
        throw new UserError('CredentialsNotFound', `Secret ${key} has no key ${CLOUDS_KEY}; add it`);
      }
      if (hasMovedAway(secret)) return secret;
      const labels = { [CREDENTIALS_LABEL]: '', ...(lacksMoveLabel(secret) && { [MOVE_LABEL]: '' }) };
      const body = { metadata: { uid: secret.metadata.uid, labels } };
      return informers.secrets.observe(await kube.patch(secrets, ref, body, signal));
    });
  }

  #config(secret: Secret, ref: IdentityRef): CloudConfig {
    const configs = this.#configs.get(secret) ?? new Map<string, CloudConfig>();
    const key = JSON.stringify([ref.cloudName, ref.region]);
    const config = configs.get(key) ?? configFromSecret(secret, ref, this.options.caCerts);
    this.#configs.set(secret, configs.set(key, config));
    return config;
  }

  async #addFinalizer<T extends KubeObject>(
    informer: Informer<T>,
    seen: T,
    finalizer: string,
    required: boolean,
  ): Promise<void> {
    const { kube, signal } = this.options;
    const key = keyOf(seen.metadata);
    const add = async (object: T | undefined, attempts: number): Promise<void> => {
      if (object && hasFinalizer(object, finalizer)) return;
      if (!object || isDeleting(object) || hasMovedAway(object)) {
        if (!required) return;
        throw new UserError('CredentialsNotFound', `${seen.kind} ${key} is being deleted; name other credentials`);
      }
      try {
        await editorOf(kube, informer, signal).addFinalizer(object, finalizer);
      } catch (error) {
        // Clusters that share credentials race for the one list of finalizers.
        if (!hasStatus(error, 404, 409) || attempts === 1) throw error;
        await add(await kube.get(informer.resource, seen.metadata, signal), attempts - 1);
      }
    };
    const current = informer.get(key) ?? seen;
    if (hasFinalizer(current, finalizer)) return;
    await this.#finalizerWrites.get([seen.kind, key, finalizer, required], () => add(current, FINALIZER_ATTEMPTS));
  }
}
