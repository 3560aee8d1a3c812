import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import { KubeconfigError, messageOf } from './errors.js';
import type { Context } from './kubeconfig-file.js';

/** The kubelet replaces a token minutes before it expires. */
const REREAD_MS = 60_000;

export interface Credentials {
  authorization?: string;
  cert?: string;
  key?: string;
}

/** Returns the current credentials. Pass the ones that the server has just refused to have them read again. */
export type CredentialSource = (refused?: Credentials) => Promise<Credentials>;

export function credentialSource(user: Context['user']): CredentialSource {
  let current: Promise<Credentials> | undefined;
  let latest: Credentials | undefined;
  let readAt = 0;
  return (refused) => {
    if (current && performance.now() - readAt < REREAD_MS && (!refused || refused !== latest)) return current;
    readAt = performance.now();
    latest = undefined;
    current = readCredentials(user).then(
      (credentials) => (latest = credentials),
      (error: unknown) => {
        current = undefined;
        throw error;
      },
    );
    return current;
  };
}

export async function readNamedFile(directory: string, path: string): Promise<string> {
  try {
    return await readFile(resolve(directory, path), 'utf8');
  } catch (error) {
    throw new KubeconfigError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

export function fromBase64(data: string | null | undefined): string | undefined {
  return data ? Buffer.from(data, 'base64').toString() : undefined;
}

async function readCredentials(user: Context['user']): Promise<Credentials> {
  const file = async (path?: string | null): Promise<string | undefined> =>
    path ? readNamedFile(user.directory, path) : undefined;
  const token = ((await file(user.tokenFile)) ?? user.token)?.trim();
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  const plugin = token ? {} : await runAuthPlugin(user);
  return {
    authorization: token ? `Bearer ${token}` : (plugin.authorization ?? (basic || undefined)),
    cert: fromBase64(user['client-certificate-data']) ?? (await file(user['client-certificate'])) ?? plugin.cert,
    key: fromBase64(user['client-key-data']) ?? (await file(user['client-key'])) ?? plugin.key,
  };
}

/** Only the one module that is needed is loaded: the package's `KubeConfig` costs about 90 MB. */
async function runAuthPlugin(user: Context['user']): Promise<Credentials> {
  const { exec, 'auth-provider': authProvider, directory } = user;
  const headers: Record<string, string> = {};
  const options: RequestOptions = { headers };
  try {
    if (exec) {
      const { ExecAuth } = await import('@kubernetes/client-node/dist/exec_auth.js');
      const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
      const command = exec.command.includes('/') ? resolve(directory, exec.command) : exec.command;
      const env = [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];
      const plugin = { command, args: exec.args ?? [], env };
      await new ExecAuth().applyAuthentication({ name: 'user', exec: plugin }, options);
    } else if (authProvider) {
      if (authProvider.name !== 'oidc') throw new Error('only oidc is supported; use an exec plugin');
      const { OpenIDConnectAuth } = await import('@kubernetes/client-node/dist/oidc_auth.js');
      await new OpenIDConnectAuth().applyAuthentication({ name: 'user', authProvider }, options);
    }
  } catch (error) {
    const plugin = exec ? `exec plugin ${exec.command}` : `auth-provider ${authProvider?.name ?? ''}`;
    throw new KubeconfigError(`the kubeconfig's ${plugin} failed: ${messageOf(error).trim()}`);
  }
  const pem = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return { authorization: headers.Authorization, cert: pem(options.cert), key: pem(options.key) };
}
