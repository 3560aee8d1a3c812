import { buildClusterApi, installClusterApi, runClusterApi, type ClusterApiOptions } from './cluster-api.js';
import { installProvider, ourComponents } from './components.js';
import { CONTROL_PLANE_TOOLS, ControlPlane } from './control-plane.js';
import { freePort } from './ports.js';
import { installTools } from './tools.js';

export interface ManagementCluster {
  plane: ControlPlane;
  /** Where the API server expects the infrastructure provider's webhooks. */
  webhookPort: number;
}

export async function installPrograms(options: ClusterApiOptions = {}): Promise<void> {
  await installTools(...CONTROL_PLANE_TOOLS, 'kustomize');
  await buildClusterApi(options);
}

/** Kubernetes with Cluster API running, and the components of a provider, ours by default, but not yet its manager. */
export async function startManagementCluster(
  options: ClusterApiOptions & { components?: string } = {},
): Promise<ManagementCluster> {
  await installPrograms(options);
  const components = options.components ?? (await ourComponents());
  const webhookPort = await freePort();
  const plane = await ControlPlane.start(async (plane) => {
    await Promise.all([installClusterApi(plane, options), installProvider(plane, components, webhookPort)]);
    await runClusterApi(plane, options);
  });
  return { plane, webhookPort };
}
