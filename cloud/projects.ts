import type { CloudConfig } from '../openstack/config.js';
import { OpenStackError } from '../openstack/errors.js';
import { Session, type Call } from '../openstack/session.js';
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/log.js';
import type { Tenant, Tenants } from '../runtime/tenant.js';
import { digest } from './ownership/mark.js';
import type { CacheOptions } from './cache/polling.js';
import { Project } from './project.js';

/** What a login takes before it has listed anything. A CA is kept as text and as parsed certificates. */
const LOGIN_BYTES = { base: 128 * 1024, perCaCharacter: 4 };

interface Options extends CacheOptions {
  log: Logger;
  beforeWrite?: () => void;
  timeoutMs?: number;
  /** Absent in a command, which runs for one user. */
  tenants?: Tenants;
}

interface Login {
  session: Session;
  tenant?: Tenant;
  project?: Project;
  /** Who is charged for it, and whether each has used it since the last `expire`. */
  namespaces: Map<string, boolean>;
}

/** One login and one Project for each credential, region and CA, however many objects use it. */
export class Projects {
  readonly #logins = new Map<string, Login>();
  readonly #keys = new WeakMap<CloudConfig, string>();

  constructor(private readonly options: Options) {}

  async open(config: CloudConfig, call: Call, namespace = ''): Promise<Project> {
    const key = this.#keys.get(config) ?? digest(JSON.stringify(config), 64);
    this.#keys.set(config, key);
    const login = this.#logins.get(key) ?? this.#newLogin(config, namespace);
    this.#logins.set(key, login);
    login.namespaces.set(namespace, true);

    const identity = await login.session.identity(call);
    // A project that is named in the credentials may have been deleted and made again.
    if (login.project?.id !== identity.projectId) {
      login.project?.stop();
      login.project = new Project(login.session, identity, { ...this.options, tenant: login.tenant });
    }
    return login.project;
  }

  all(): Project[] {
    return [...this.#logins.values()].flatMap(({ project }) => project ?? []);
  }

  /** Has everything listed afresh on its next use, and closes the logins that nobody has used since the last call. */
  async expire(): Promise<void> {
    for (const { namespaces, project } of this.#logins.values()) {
      for (const [namespace, used] of namespaces) {
        if (used) namespaces.set(namespace, false);
        else namespaces.delete(namespace);
      }
      project?.expire();
    }
    await this.close([...this.#logins].filter(([, { namespaces }]) => namespaces.size === 0).map(([key]) => key));
  }

  async close(keys = [...this.#logins.keys()]): Promise<void> {
    await Promise.all(
      keys.map(async (key) => {
        const login = this.#logins.get(key);
        this.#logins.delete(key);
        login?.project?.stop();
        login?.tenant?.close();
        await login?.session.close();
      }),
    );
  }

  #newLogin(config: CloudConfig, namespace: string): Login {
    const namespaces = new Map([[namespace, true]]);
    const tenant = this.options.tenants?.of(() => namespaces.keys());
    try {
      tenant?.reserveForCache().resize(LOGIN_BYTES.base + LOGIN_BYTES.perCaCharacter * (config.cacert?.length ?? 0));
    } catch (error) {
      const details = { service: 'identity', operation: 'token_create', kind: 'unavailable' } as const;
      throw new OpenStackError(`cannot log in with more credentials: ${messageOf(error)}`, details);
    }
    return { session: new Session(config, { ...this.options, tenant }), tenant, namespaces };
  }
}
