import { quoted } from './clouds-yaml.js';
import type { Settings } from './settings.js';

/** A user or a project: either an id, or a name in a domain. */
export interface Named {
  id?: string;
  name?: string;
  domain?: Domain;
}

/** The `auth` member of Keystone's token request. */
export interface AuthRequest {
  identity: {
    methods: string[];
    password?: { user: Named & { password: string } };
    application_credential?: { id?: string; name?: string; user?: Named; secret: string };
    token?: { id: string };
  };
  scope?: { project?: Named; 'OS-TRUST:trust'?: { id: string } };
}

export interface Auth {
  request: AuthRequest;
  /** The password, application credential secret or token in it. */
  secret: string;
}

type Domain = { id: string; name?: undefined } | { id?: undefined; name: string };

export function readAuth(settings: Settings): Auth {
  const type = settings.text('auth_type', 'auth_plugin');
  const method = type?.toLowerCase().replace(/^v3|[_-]/g, '');
  if (method !== undefined && !['password', 'applicationcredential', 'token'].includes(method)) {
    settings.fail(`auth_type ${quoted(type ?? '')} is not supported; use a password or an application credential`);
  }
  const hasPassword = settings.secret('password') !== undefined;
  const hasApplicationCredential = ['id', 'name', 'secret'].some((part) =>
    settings.text(`application_credential_${part}`),
  );
  if (method === 'applicationcredential' || (hasApplicationCredential && !(method === 'password' && hasPassword))) {
    return applicationCredential(settings);
  }

  const token = settings.text('token', 'auth_token');
  if (method === 'token' || (token && !hasPassword)) {
    const secret = token ?? settings.fail('auth.token is missing');
    return { secret, request: { identity: { methods: ['token'], token: { id: secret } }, ...scope(settings) } };
  }

  const who = user(settings);
  const secret =
    settings.secret('password') ??
    settings.fail(
      'auth.password is missing. Horizon leaves it out of the file: add it, in single quotes, under "auth"',
    );
  const identity = { methods: ['password'], password: { user: { ...who, password: secret } } };
  return { secret, request: { identity, ...scope(settings) } };
}

// Keystone refuses a scope here, so a project beside the credential is ignored.
function applicationCredential(settings: Settings): Auth {
  const secret =
    settings.secret('application_credential_secret') ?? settings.fail('auth.application_credential_secret is missing');
  const id = settings.text('application_credential_id');
  const name = settings.text('application_credential_name');
  if (!id && !name) settings.fail('auth.application_credential_id is missing');
  return applicationCredentialAuth(id ? { id, secret } : { name, secret, user: user(settings) });
}

export function applicationCredentialAuth(
  credential: NonNullable<AuthRequest['identity']['application_credential']>,
): Auth {
  const { secret } = credential;
  return { secret, request: { identity: { methods: ['application_credential'], application_credential: credential } } };
}

function user(settings: Settings): Named {
  const id = settings.text('user_id', 'userid');
  if (id) return { id };
  const name =
    settings.text('username', 'user_name') ??
    settings.fail('no credentials: set auth.username and password, or auth.application_credential_id and its secret');
  return { name, domain: domainOf(settings, 'user', 'project') };
}

function scope(settings: Settings): Pick<AuthRequest, 'scope'> {
  const trust = settings.text('trust_id');
  if (trust) return { scope: { 'OS-TRUST:trust': { id: trust } } };
  const id = settings.text('project_id', 'tenant_id');
  if (id) return { scope: { project: { id } } };
  const name = settings.text('project_name', 'tenant_name');
  // With no scope, Keystone uses the user's default project.
  return name ? { scope: { project: { name, domain: domainOf(settings, 'project', 'user') } } } : {};
}

function domainOf(settings: Settings, own: string, other: string): Domain {
  for (const key of [`${own}_domain`, 'domain', 'default_domain', `${other}_domain`]) {
    const id = key === 'default_domain' ? settings.text(key, `${key}_id`) : settings.text(`${key}_id`);
    if (id) return { id };
    const name = settings.text(`${key}_name`);
    if (name) return { name };
  }
  return settings.fail(`auth.${own}_domain_name is missing; on most clouds it is "Default"`);
}
