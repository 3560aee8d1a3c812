import type { CloudConfig } from '../openstack/config.js';
import { Session, type Call } from '../openstack/session.js';
import type { Logger } from '../runtime/log.js';
import { digest } from './mark.js';
import { Project, type ProjectOptions } from './project.js';

interface Options extends ProjectOptions {
  log: Logger;
  beforeWrite?: () => void;
  timeoutMs?: number;
}

interface Login {
  session: Session;
  project?: Project;
  used: boolean;
}

/** One login and one Project for each credential, region and CA, however many objects use it. */
export class Projects {
  readonly #logins = new Map<string, Login>();
  readonly #keys = new WeakMap<CloudConfig, string>();

  constructor(private readonly options: Options) {}

  async open(config: CloudConfig, call: Call): Promise<Project> {
    const key = this.#keys.get(config) ?? digest(JSON.stringify(config), 64);
    this.#keys.set(config, key);
    const login = this.#logins.get(key) ?? { session: new Session(config, this.options), used: true };
    this.#logins.set(key, login);
    login.used = true;

    const identity = await login.session.identity(call);
    // A project that is named in the credentials may have been deleted and made again.
    if (login.project?.id !== identity.projectId) {
      login.project?.inventories.servers.stop();
      login.project = new Project(login.session, identity, this.options);
    }
    return login.project;
  }

  all(): Project[] {
    return [...this.#logins.values()].flatMap(({ project }) => project ?? []);
  }

  /** Has everything listed afresh on its next use, and closes the logins that nobody has used since the last call. */
  async expire(): Promise<void> {
    const unused = [...this.#logins].filter(([, { used }]) => !used).map(([key]) => key);
    for (const login of this.#logins.values()) {
      login.used = false;
      for (const inventory of login.project?.everyInventory() ?? []) inventory.expireAll();
    }
    await this.close(unused);
  }

  async close(keys = [...this.#logins.keys()]): Promise<void> {
    await Promise.all(
      keys.map(async (key) => {
        const login = this.#logins.get(key);
        this.#logins.delete(key);
        login?.project?.inventories.servers.stop();
        await login?.session.close();
      }),
    );
  }
}
