import * as z from 'zod';
import { KubeconfigError } from './errors.js';
import { parseYaml, plainData, YamlError } from './yaml-input.js';

const text = z.string().nullish();

const cluster = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().nullish(),
  'tls-server-name': text,
  'proxy-url': text,
});

const user = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-groups': z.array(z.string()).nullish(),
  exec: z
    .object({
      apiVersion: text,
      command: z.string(),
      args: z.array(z.string()).nullish(),
      env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
    })
    .nullish(),
  'auth-provider': z.object({ name: z.string(), config: z.record(z.string(), z.string()).nullish() }).nullish(),
});

const context = z.object({ cluster: text, user: text, namespace: text });

const kubeconfig = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: z.string(), cluster })).nullish(),
  users: z.array(z.object({ name: z.string(), user: user.nullish() })).nullish(),
  contexts: z.array(z.object({ name: z.string(), context })).nullish(),
});

/** `directory` is what the file's relative paths start from. */
export type KubeconfigFile = z.infer<typeof kubeconfig> & { directory: string };

export interface Context {
  namespace?: string;
  cluster: z.infer<typeof cluster> & { directory: string };
  user: z.infer<typeof user> & { directory: string };
}

/** Errors give a position and never quote the text, which holds credentials. */
export function parseKubeconfig(
  source: string,
  { name, directory, limits }: { name: string; directory: string; limits: Parameters<typeof parseYaml>[1] },
): KubeconfigFile {
  let document: unknown;
  try {
    const [first] = parseYaml(source, limits).documents;
    document = first && plainData(first);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new KubeconfigError(`${name}${error.line ? `, line ${error.line}` : ''}: ${error.message}`);
  }
  const result = kubeconfig.safeParse(document ?? {});
  if (result.success) return { ...result.data, directory };
  const [issue] = result.error.issues;
  const path = issue?.path.join('.') || 'top level';
  throw new KubeconfigError(`${name} is not a kubeconfig: ${path}: ${issue?.message ?? ''}`);
}

/** As in kubectl, the first file that defines a name wins. */
export function selectContext(files: KubeconfigFile[], wanted?: string): Context {
  const find = <T extends { name: string }>(
    what: string,
    name: string | null | undefined,
    entries: (file: KubeconfigFile) => T[] | null | undefined,
  ): [T, string] => {
    for (const file of files) {
      const entry = entries(file)?.find((candidate) => candidate.name === name);
      if (entry) return [entry, file.directory];
    }
    throw new KubeconfigError(`the kubeconfig has no ${what} ${JSON.stringify(name?.slice(0, 253) ?? '')}`);
  };
  const name = wanted || files.map((file) => file['current-context']).find(Boolean);
  if (!name) throw new KubeconfigError('the kubeconfig has no current-context');
  const [{ context }] = find('context', name, (file) => file.contexts);
  const [{ cluster }, clusterDirectory] = find('cluster', context.cluster, (file) => file.clusters);
  const [entry, userDirectory = ''] = context.user ? find('user', context.user, (file) => file.users) : [];
  return {
    namespace: context.namespace || undefined,
    cluster: { ...cluster, directory: clusterDirectory },
    user: { ...entry?.user, directory: userDirectory },
  };
}
