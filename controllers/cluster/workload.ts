// The connection to a workload cluster.
import { KubeClient } from '../../runtime/client.js';
import { parseUntrustedKubeconfig } from '../../runtime/kubeconfig.js';
import type { Dependencies } from '../framework/dependencies.js';
import { secrets, secretValue } from '../kubernetes/other-kinds.js';

const TIMEOUT_MS = 10_000;

/** The Secret is read each time, so a renewed kubeconfig is used at once. */
export async function connectToWorkload(
  { kube, clock, tenants, beforeWrite }: Dependencies,
  cluster: string,
  signal: AbortSignal,
): Promise<KubeClient> {
  const [namespace = '', clusterName = ''] = cluster.split('/');
  const name = `${clusterName}-kubeconfig`;
  const secret = await kube.get(secrets, { namespace, name }, signal);
  const text = secret && secretValue(secret, 'value')?.toString();
  if (!text) throw new Error(`Secret ${name} is missing, or has no key "value"`);
  const tenant = tenants.of(() => [namespace]);
  return new KubeClient(parseUntrustedKubeconfig(text), { clock, tenant, beforeWrite, timeoutMs: TIMEOUT_MS });
}
