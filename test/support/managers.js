import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceAccountKubeconfig } from '#hack/lab/manager.js';
import { startKubeProxy } from '#hack/proxy/kubernetes.js';

/** Writes a file that lasts as long as the world's control plane, and gives its path. */
export function scratchFile(t, content) {
  const path = join(mkdtempSync(join(t.plane.directory, 'file-')), 'file');
  writeFileSync(path, content);
  return path;
}

/** Starts a manager for a world's namespace that reaches Kubernetes through a fault proxy of its own. */
export async function proxiedManager(t, args = []) {
  const proxy = await startKubeProxy({ kubeconfig: scratchFile(t, await serviceAccountKubeconfig(t.plane)) });
  t.defer(() => proxy.stop());
  return { proxy, manager: await t.startManager({ args, kubeconfig: scratchFile(t, proxy.kubeconfig) }) };
}

/** The status code of one of a manager's health checks. */
export async function probe(manager, path) {
  const response = await fetch(manager.healthUrl + path);
  await response.text();
  return response.status;
}
