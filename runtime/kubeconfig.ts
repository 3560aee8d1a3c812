import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { credentialSource, fromBase64, readNamedFile, type CredentialSource } from './credentials.js';
import { KubeconfigError } from './errors.js';
import { parseKubeconfig, selectContext, type Context } from './kubeconfig-file.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const LIMITS = { bytes: 8 * 2 ** 20, tokens: 1_000_000 };
const UNTRUSTED_LIMITS = { bytes: 128 * 1024, tokens: 5000 };

/** How to reach one API server. */
export interface Connection {
  server: URL;
  /** The context's namespace, or the pod's own. */
  namespace?: string;
  ca?: string;
  /** Where `ca` was read from, if from a file. */
  caFile?: string;
  serverName?: string;
  insecure?: boolean;
  proxyUrl?: string;
  headers?: Record<string, string | string[]>;
  credentials: CredentialSource;
  /** A tenant chose the server, so its replies get a tighter limit. */
  untrusted?: boolean;
}

interface Sources {
  kubeconfig?: string;
  context?: string;
  /** Where a pod's token is mounted. */
  serviceAccount?: string;
}

/** Tries the flag, `KUBECONFIG`, the pod's ServiceAccount and `~/.kube/config`, in that order. */
export async function loadConnection(sources: Sources = {}): Promise<Connection> {
  const context = await findContext(sources);
  const { 'certificate-authority': caFile, directory } = context.cluster;
  const connection = connect(context);
  if (!caFile || connection.ca) return connection;
  return { ...connection, ca: await readNamedFile(directory, caFile), caFile: resolve(directory, caFile) };
}

/** Reads a workload cluster's kubeconfig. A tenant wrote it, so it may neither run a program nor name a file. */
export function parseUntrustedKubeconfig(text: string): Connection {
  const file = parseKubeconfig(text, { name: 'the kubeconfig', directory: '', limits: UNTRUSTED_LIMITS });
  const context = selectContext([file]);
  const fields = { ...context.cluster, ...context.user };
  const refused = (
    ['exec', 'auth-provider', 'tokenFile', 'client-certificate', 'client-key', 'certificate-authority'] as const
  ).filter((field) => fields[field]);
  if (refused.length > 0) {
    throw new KubeconfigError(
      `a workload cluster's kubeconfig may not use ${refused.join(', ')}; embed a token or certificates in it instead`,
    );
  }
  return { ...connect(context), untrusted: true };
}

async function findContext(sources: Sources): Promise<Context> {
  const { kubeconfig: flag, context: name, serviceAccount = SERVICE_ACCOUNT } = sources;
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!flag && !KUBECONFIG && host && existsSync(join(serviceAccount, 'token'))) {
    return {
      namespace: (await readNamedFile(serviceAccount, 'namespace')).trim(),
      cluster: {
        server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
        'certificate-authority': 'ca.crt',
        directory: serviceAccount,
      },
      user: { tokenFile: 'token', directory: serviceAccount },
    };
  }
  const candidates = flag ? [flag] : (KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length === 0) {
    throw new KubeconfigError(`no kubeconfig at ${candidates.join(' or ')}; name one with --kubeconfig or KUBECONFIG`);
  }
  const files = paths.map(async (path) =>
    parseKubeconfig(await readNamedFile('.', path), { name: path, directory: dirname(resolve(path)), limits: LIMITS }),
  );
  return selectContext(await Promise.all(files), name);
}

function connect({ cluster, user, namespace }: Context): Connection {
  const proxy = cluster['proxy-url'];
  const groups = user['as-groups'];
  return {
    server: httpUrl('server', cluster.server ?? ''),
    namespace,
    ca: fromBase64(cluster['certificate-authority-data']),
    serverName: cluster['tls-server-name'] || undefined,
    insecure: cluster['insecure-skip-tls-verify'] ?? false,
    proxyUrl: proxy ? httpUrl('proxy-url', proxy).href : undefined,
    headers: {
      ...(user.as && { 'impersonate-user': user.as }),
      ...(groups?.length && { 'impersonate-group': groups }),
    },
    credentials: credentialSource(user),
  };
}

function httpUrl(field: string, value: string): URL {
  const text = value.includes('://') ? value : `https://${value}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new KubeconfigError(`the kubeconfig's ${field} is not an http or https URL`);
}
