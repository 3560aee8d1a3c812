import type { CloudConfig } from '../openstack/config.js';
import { OpenStackError } from '../openstack/errors.js';
import { Session, type Call, type Identity } from '../openstack/session.js';
import { joinShared } from '../runtime/abort.js';
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/log.js';
import type { Tenant, Tenants } from '../runtime/tenant.js';
import type { PollOptions } from './cache/poller.js';
import { digest } from './ownership/mark.js';
import { Project } from './project.js';
import { SharedCloud } from './shared-cloud.js';
import { SharedProject } from './shared-project.js';

/** What a login takes before it has listed anything. A CA is kept as text and as parsed certificates. */
const LOGIN_BYTES = { base: 128 * 1024, perCaCharacter: 4 };

interface Options extends PollOptions {
  log: Logger;
  beforeWrite?: () => void;
  timeoutMs?: number;
  /** Requests a second, for each cloud. */
  pollBudget?: number;
  /** Absent in a command, which runs for one user. */
  tenants?: Tenants;
}

interface Credential {
  session: Session;
  cloud: SharedCloud;
  tenant?: Tenant;
  project?: Project;
  /** A login in the background that is waiting for its turn, or under way. */
  queuedLogin?: Promise<unknown>;
  /** Who is charged for it, and whether each has used it since the last `expire`. */
  namespaces: Map<string, boolean>;
}

interface Scope {
  shared: SharedProject;
  credentials: Set<Credential>;
  close: () => void;
}

/**
 * One login for each credential, region and CA, however many objects use it, and one cache for all the logins to which
 * Keystone has given the same scope.
 */
export class Projects {
  readonly #credentials = new Map<string, Credential>();
  readonly #keys = new WeakMap<CloudConfig, string>();
  readonly #scopes = new Map<string, Scope>();
  /** By Keystone's address. */
  readonly #clouds = new Map<string, SharedCloud>();

  constructor(private readonly options: Options) {}

  async open(config: CloudConfig, call: Call, namespace = ''): Promise<Project> {
    const key = this.#keys.get(config) ?? digest(JSON.stringify(config), 64);
    this.#keys.set(config, key);
    const credential = this.#credentials.get(key) ?? this.#newCredential(config, namespace);
    this.#credentials.set(key, credential);
    credential.namespaces.set(namespace, true);

    if (call.priority === 'background' && credential.session.needsLogin) {
      credential.queuedLogin ??= this.#logInInTurn(credential, namespace);
      await joinShared(credential.queuedLogin, call.signal);
    }
    const identity = await credential.session.identity(call);
    // A new token may have other roles, or be for a project that has been deleted and made again under its name.
    if (credential.project?.login.scope !== identity.scope) {
      this.#leave(credential);
      const scope = this.#scopes.get(identity.scope) ?? this.#newScope(identity, credential.cloud);
      this.#scopes.set(identity.scope, scope);
      scope.credentials.add(credential);
      credential.project = new Project(credential.session, identity, scope.shared, this.options);
    }
    return credential.project;
  }

  all(): SharedProject[] {
    return [...this.#scopes.values()].map(({ shared }) => shared);
  }

  /** Has everything listed again, and closes the logins that nobody has used since the last call. */
  async expire(): Promise<void> {
    for (const { namespaces } of this.#credentials.values()) {
      for (const [namespace, used] of namespaces) {
        if (used) namespaces.set(namespace, false);
        else namespaces.delete(namespace);
      }
    }
    for (const shared of this.all()) shared.expire();
    const unused = [...this.#credentials].filter(([, each]) => each.namespaces.size === 0 && !each.queuedLogin);
    await this.close(unused.map(([key]) => key));
  }

  async close(keys = [...this.#credentials.keys()]): Promise<void> {
    for (const key of keys) {
      const credential = this.#credentials.get(key);
      if (!credential) continue;
      this.#credentials.delete(key);
      this.#leave(credential);
      credential.tenant?.close();
      credential.session.close();
    }
    const left = [...this.#credentials.values()];
    const clouds = new Set(left.map(({ cloud }) => cloud));
    const connections = new Set(left.map(({ session }) => session.connections));
    await Promise.all(
      [...this.#clouds].map(([url, cloud]) => {
        if (!clouds.has(cloud)) this.#clouds.delete(url);
        return cloud.closeConnectionsBut(connections);
      }),
    );
  }

  /** After a restart every credential needs a token at once. Those with work to do do not come this way. */
  #logInInTurn(credential: Credential, namespace: string): Promise<unknown> {
    const { signal } = this.options;
    const logIn = async () => {
      signal.throwIfAborted();
      return credential.session.identity({ signal });
    };
    return credential.cloud.logInInTurn(namespace, logIn).finally(() => (credential.queuedLogin = undefined));
  }

  #newCredential(config: CloudConfig, namespace: string): Credential {
    const namespaces = new Map([[namespace, true]]);
    const tenant = this.options.tenants?.of(() => namespaces.keys());
    const cloud = this.#clouds.get(config.identityUrl) ?? new SharedCloud(this.options);
    try {
      const caLength = cloud.hasConnectionsFor(config) ? 0 : (config.cacert?.length ?? 0);
      tenant?.reserveForCache().resize(LOGIN_BYTES.base + LOGIN_BYTES.perCaCharacter * caLength);
    } catch (error) {
      const details = { service: 'identity', operation: 'token_create', kind: 'unavailable' } as const;
      throw new OpenStackError(`cannot log in with more credentials: ${messageOf(error)}`, details);
    }
    this.#clouds.set(config.identityUrl, cloud);
    const connections = cloud.connectionsFor(config);
    const session = new Session(config, { ...this.options, tenant, connections });
    return { session, cloud, tenant, namespaces };
  }

  #newScope(identity: Identity, cloud: SharedCloud): Scope {
    const credentials = new Set<Credential>();
    const { count: siblings, remove } = cloud.addCache(identity);
    const tenant = this.options.tenants?.of(() => [...credentials].flatMap(({ namespaces }) => [...namespaces.keys()]));
    const options = { ...this.options, budget: cloud.budget, siblings, tenant };
    const shared = new SharedProject(identity.projectName, identity.region, options);
    const close = (): void => {
      shared.stop();
      remove();
    };
    return { shared, credentials, close };
  }

  #leave(credential: Credential): void {
    const { project } = credential;
    const scope = project && this.#scopes.get(project.login.scope);
    if (!project || !scope) return;
    project.close();
    scope.credentials.delete(credential);
    if (scope.credentials.size > 0) return;
    this.#scopes.delete(project.login.scope);
    scope.close();
  }
}
