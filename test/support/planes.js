import { installProvider, ourComponents } from '#hack/lab/components.js';
import { borrowKeptPlanes } from '#hack/lab/kept.js';
import { resourceOf } from '#hack/lab/kinds.js';
import { adminClient } from '#hack/lab/kubelet.js';
import { startManagementCluster } from '#hack/lab/management-cluster.js';
import { Manager } from '#hack/lab/manager.js';
import { freePort } from '#hack/lab/ports.js';

export const NAMESPACE_PREFIX = 'test-';

/** Shorter waits than the defaults, which would only make the tests slow. */
export const QUICK_FLAGS = ['--poll-interval=2s', '--settle-time=2s'];

// Those that make others come first.
const DISCARDED_KINDS = [
  ...['MachineDeployment', 'MachineSet', 'KubeadmControlPlane', 'Machine', 'OpenStackMachine', 'Cluster'],
  ...['OpenStackCluster', 'OpenStackMachineTemplate', 'IPAddressClaim', 'IPAddress', 'OpenStackFloatingIPPool'],
];

export const never = new AbortController().signal;

export function unlessGone(error) {
  if (error.status !== 404) throw error;
}

/**
 * Drops the objects that keep controllers busy, finalizers and all, from one test's namespace or from every one.
 * Deleting the namespace instead would cost more than most tests do.
 */
export async function discard(kube, namespace) {
  for (const resource of DISCARDED_KINDS.map((kind) => resourceOf(kind))) {
    const listed = await kube.list(resource, { namespace, metadataOnly: true }, never).catch(unlessGone);
    for (const { metadata } of listed ?? []) {
      if (!metadata.namespace.startsWith(NAMESPACE_PREFIX)) continue;
      await kube.remove(resource, { namespace: metadata.namespace, name: metadata.name }, never);
      await kube.patch(resource, metadata, { metadata: { finalizers: null } }, never).catch(unlessGone);
    }
  }
}

let kept;

async function keptOrNewCluster() {
  const plane = (kept ??= borrowKeptPlanes()).shift();
  if (!plane) return startManagementCluster({ kubeadm: true });
  const webhookPort = await freePort();
  await installProvider(plane, await ourComponents(), webhookPort);
  return { plane, webhookPort, used: true };
}

async function withManager({ plane, webhookPort, used }, { args = QUICK_FLAGS, ...options }) {
  const manager = await Manager.start(plane, { ...options, args, webhookPort });
  const kube = await adminClient(plane);
  if (used) await discard(kube);
  return { plane, kube, manager };
}

let shared;
let unmanaged;

/** The run's control plane, with one manager for every namespace. */
export function sharedPlane({ realCloud }) {
  return (shared ??= keptOrNewCluster().then((cluster) => withManager(cluster, realCloud ? { args: [] } : {})));
}

/** The run's second control plane, whose manager serves the webhooks and leaves the tests' namespaces alone. */
export function unmanagedPlane() {
  return (unmanaged ??= keptOrNewCluster().then((cluster) => withManager(cluster, { args: ['--namespace=default'] })));
}

/** A control plane and a manager for one test, which stops both. */
export async function privatePlane(clusterOptions, managerOptions) {
  return withManager(await startManagementCluster(clusterOptions), managerOptions);
}
