import { readFileSync } from 'node:fs';
import { KubeClient } from '../../runtime/client.js';
import { systemClock } from '../../runtime/clock.js';
import { hasStatus } from '../../runtime/errors.js';
import { Informer } from '../../runtime/informer.js';
import { loadConnection } from '../../runtime/kubeconfig.js';
import { createLogger } from '../../runtime/log.js';
import type { KubeObject, ObjectRef } from '../../runtime/objects.js';
import type { KubeAccess } from './control-plane.js';
import { resourceOf } from './kinds.js';
import { eventually } from './wait.js';

interface Machine extends KubeObject {
  spec: { providerID?: string };
  status?: { nodeRef?: object };
}

const machines = resourceOf<Machine>('Machine');

/** A client with every right, whose writes are not mistaken for the manager's. */
export async function adminClient({ kubeconfig }: KubeAccess): Promise<KubeClient> {
  return new KubeClient(await loadConnection({ kubeconfig }), { fieldManager: 'lab', strict: true, timeoutMs: 60_000 });
}

/** All workload clusters are the one control plane, so a Node's name includes the namespace. */
export function nodeName({ namespace, name }: ObjectRef): string {
  return `${name}.${namespace ?? 'default'}`;
}

function kubeconfigSecret(plane: KubeAccess, { name, namespace }: ObjectRef): object {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'cluster.x-k8s.io/secret',
    metadata: { name: `${name}-kubeconfig`, namespace, labels: { 'cluster.x-k8s.io/cluster-name': name } },
    stringData: { value: readFileSync(plane.kubeconfig, 'utf8') },
  };
}

function readyNode({ metadata, spec }: Machine): object {
  const ready = { type: 'Ready', status: 'True', reason: 'KubeletReady' };
  const calm = ['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => ({ type, status: 'False' }));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: nodeName(metadata) },
    spec: { providerID: spec.providerID },
    status: { conditions: [ready, ...calm] },
  };
}

/**
 * Stands in for the guests that never boot, until `signal` aborts. Each Cluster gets a kubeconfig Secret that names
 * the control plane itself, and each Machine a Ready Node there for as long as it has a providerID.
 */
export async function startKubelet(plane: KubeAccess, signal: AbortSignal, namespace?: string): Promise<void> {
  const kube = await adminClient(plane);
  const log = createLogger('silent');
  const options = { clock: systemClock, log, namespace };

  const settled = (error: unknown): void => {
    if (!hasStatus(error, 403, 404, 409)) throw error;
  };
  const persist = (action: () => Promise<unknown>): void => {
    eventually(() => action().catch(settled), { hopeless: () => signal.aborted }).catch((error: unknown) => {
      if (!signal.aborted) console.error('stand-in kubelet:', error);
    });
  };

  const clusterInformer = new Informer(kube, resourceOf('Cluster'), { ...options, metadataOnly: true });
  clusterInformer.onChange((before, after) => {
    if (before || !after) return;
    persist(() => kube.create(resourceOf('Secret'), kubeconfigSecret(plane, after.metadata), signal));
  });

  const machineInformer = new Informer(kube, machines, options);
  machineInformer.onChange((before, after) => {
    if (before && !after) persist(() => kube.remove(resourceOf('Node'), { name: nodeName(before.metadata) }, signal));
    if (!after?.spec.providerID || before?.spec.providerID || after.status?.nodeRef) return;
    persist(async () => {
      await kube.create(resourceOf('Node'), readyNode(after), signal).catch(settled);
      // Cluster API watches Nodes only once the control plane has one, so until then it needs telling.
      const annotations = { 'lab.invalid/node-registered': 'true' };
      await kube.patch(machines, after.metadata, { metadata: { annotations } }, signal);
    });
  });

  signal.addEventListener('abort', () => void kube.close());
  await Promise.all([clusterInformer.start(signal), machineInformer.start(signal)]);
}
