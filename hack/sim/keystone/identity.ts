import { randomBytes } from 'node:crypto';
import type { Clock } from '../../../runtime/clock.js';

export const ROLES = ['admin', 'manager', 'member', 'reader', 'load-balancer_member'];

export interface Project {
  id: string;
  name: string;
}

export interface User {
  id: string;
  name: string;
  password: string;
  /** Role names by project id. */
  roles: Map<string, Set<string>>;
}

export interface ApplicationCredential {
  id: string;
  name: string;
  description?: string | null;
  secret: string;
  /** Whether it may create and delete others. */
  unrestricted?: boolean | null;
  /** Default: all of its user's. */
  roles?: ReadonlySet<string>;
  /** Its tokens show them. No service enforces them. */
  accessRules?: { service: string; method: string; path: string }[];
  user: User;
  project: Project;
  expiresAt: number;
}

export interface Token {
  id: string;
  method: string;
  user: User;
  project?: Project;
  credential?: ApplicationCredential;
  issuedAt: number;
  expiresAt: number;
}

export const newId = (): string => randomBytes(16).toString('hex');

/** Keystone's state, which all regions share. There is one domain, `Default`. */
export class Identity {
  readonly projects = new Map<string, Project>();
  readonly users = new Map<string, User>();
  readonly credentials = new Map<string, ApplicationCredential>();
  readonly tokens = new Map<string, Token>();

  constructor(
    readonly clock: Clock,
    private readonly onProject: (project: Project) => void,
  ) {}

  addProject(name: string): Project {
    const project = { id: newId(), name };
    this.projects.set(project.id, project);
    this.onProject(project);
    return project;
  }

  addUser(name: string, password: string): User {
    const user: User = { id: newId(), name, password, roles: new Map() };
    this.users.set(user.id, user);
    return user;
  }

  grant(user: User, project: Project, role: string): void {
    user.roles.set(project.id, (user.roles.get(project.id) ?? new Set<string>()).add(role));
  }

  addCredential(fields: Omit<ApplicationCredential, 'id'>): ApplicationCredential {
    const credential = { id: newId(), ...fields };
    this.credentials.set(credential.id, credential);
    return credential;
  }

  /** The token, unless it has expired or been revoked, or what it was issued for is gone. */
  validate(id: unknown): Token | undefined {
    const token = typeof id === 'string' ? this.tokens.get(id) : undefined;
    if (!token || token.expiresAt <= this.clock.now() || !this.users.has(token.user.id)) return undefined;
    if (token.credential && !this.credentials.has(token.credential.id)) return undefined;
    return token.project && !this.projects.has(token.project.id) ? undefined : token;
  }
}

export function rolesOf({ user, project, credential }: Token): ReadonlySet<string> {
  return credential?.roles ?? user.roles.get(project?.id ?? '') ?? new Set();
}
