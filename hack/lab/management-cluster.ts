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

export interface ManagementClusterOptions extends ClusterApiOptions {
  /** The infrastructure provider's components. By default, ours. */
  components?: string;
  /** Keeps the state here, to go on from it next time. */
  directory?: string;
}

/** Kubernetes with Cluster API running and an infrastructure provider installed, whose manager is yet to start. */
export async function startManagementCluster(options: ManagementClusterOptions = {}): Promise<ManagementCluster> {
  await installPrograms(options);
  const components = options.components ?? (await ourComponents());
  const webhookPort = await freePort();
  const plane = await ControlPlane.start(async (plane) => {
    await Promise.all([installClusterApi(plane, options), installProvider(plane, components, webhookPort)]);
    await runClusterApi(plane, options);
  }, options.directory);
  return { plane, webhookPort };
}
