import type { IdentityRef, OpenStackClusterIdentity } from '../../api/index.js';
import { Memo } from '../../cloud/cache/memo.js';
import { UserError } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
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
import { editObject, hasFinalizer, hasMovedAway, isDeleting, withFinalizer } from '../kubernetes/metadata.js';
import { hasMoveLabel, isShared } from './move-label.js';
import { CLOUDS_KEY, configFromSecret } from './secret.js';
import { selects } from './selector.js';
import { CREDENTIALS_LABEL, holdOf } from '../kubernetes/credential-users.js';

const HOLD_ATTEMPTS = 5;

export interface Access {
  project: Project;
  config: CloudConfig;
  /** Keeps the credentials until their user is cleaned up. Unless `required`, those being deleted will do as they are. */
  hold(options: { required: boolean }): Promise<void>;
}

interface Options {
  kube: KubeClient;
  informers: Informers;
  projects: Projects;
  clock: Clock;
  signal: AbortSignal;
  caCerts?: string;
}

/** Turns an `identityRef` into a project that its namespace may use. */
export class Credentials {
  readonly #configs = new WeakMap<Secret, Map<string, CloudConfig>>();
  readonly #reads: Memo<Secret>;
  readonly #holds: Memo<void>;

  constructor(private readonly options: Options) {
    this.#reads = new Memo(options.clock, 0);
    this.#holds = new Memo(options.clock, 0);
  }

  async open(user: KubeObject, ref: IdentityRef, call: Call): Promise<Access> {
    const { informers, projects } = this.options;
    const { namespace = '' } = user.metadata;
    const identity = ref.type === 'ClusterIdentity' ? this.#identity(ref.name, namespace) : undefined;
    const secret = await this.#secret(identity?.spec.secretRef ?? { namespace, name: ref.name });
    const config = this.#config(secret, ref);
    return {
      project: await projects.open(config, call, namespace),
      config,
      hold: async ({ required }) => {
        if (identity) await this.#hold(informers.identities, identity, holdOf(user), required);
        await this.#hold(informers.secrets, secret, holdOf(user), required);
      },
    };
  }

  /**
   * For a clean-up: as `open`, but credentials that have gone are replaced by those last used. A hold does not always
   * keep them, since the API server lets a delete that is under way pass a finalizer that is added meanwhile.
   */
  async reopen(user: KubeObject, ref: IdentityRef, last: CloudConfig, call: Call): Promise<Access> {
    try {
      return await this.open(user, ref, call);
    } catch (error) {
      if (!(error instanceof UserError) || error.reason !== 'CredentialsNotFound') throw error;
      return {
        project: await this.options.projects.open(last, call, user.metadata.namespace),
        config: last,
        hold: () => Promise.resolve(),
      };
    }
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

  async #hold<T extends KubeObject>(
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
        await editObject(
          kube,
          informer,
          object,
          { metadata: { finalizers: withFinalizer(object, finalizer) } },
          signal,
        );
      } catch (error) {
        // Clusters that share credentials race for the one list of finalizers.
        if (!hasStatus(error, 404, 409) || attempts === 1) throw error;
        await add(await kube.get(informer.resource, seen.metadata, signal), attempts - 1);
      }
    };
    const current = informer.get(key) ?? seen;
    if (hasFinalizer(current, finalizer)) return;
    await this.#holds.get([seen.kind, key, finalizer, required], () => add(current, HOLD_ATTEMPTS));
  }
}
