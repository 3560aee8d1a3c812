// Installs cert-manager, Cluster API and a release of this checkout with `clusterctl init`, as a user would.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTER_API_VERSION, clusterctl, PROVIDERS, release, type ClusterctlOptions } from '../lab/cluster-api.js';
import { flags, type CommandAccess } from '../lab/control-plane.js';
import { packageVersion, writeRelease } from '../release/repository.js';
import { CERT_MANAGER_RELEASE } from './cert-manager.js';
import { MANAGER_IMAGE } from './manager-image.js';
import { RUN } from './paths.js';

const REPOSITORY = join(RUN, 'repository');

type Providers = NonNullable<ClusterctlOptions['providers']>;

/** Cluster API's managers pull no image, and on busy cores do not lose a lease and exit. Ours is left as released. */
function copyClusterApi(): Providers {
  return PROVIDERS.map((provider) => {
    const folder = join(REPOSITORY, provider.label, CLUSTER_API_VERSION);
    cpSync(release(provider), folder, { recursive: true });
    const url = join(folder, 'components.yaml');
    const components = readFileSync(url, 'utf8')
      .replace('imagePullPolicy: Always', 'imagePullPolicy: Never')
      .replace('- --leader-elect\n', '- --leader-elect=false\n');
    writeFileSync(url, components);
    return { name: provider.name, type: provider.type, url };
  });
}

/** The result makes clusterctl know these providers. */
export async function installProviders(management: CommandAccess): Promise<ClusterctlOptions> {
  const version = packageVersion();
  const ours = await writeRelease({ out: REPOSITORY, version, image: MANAGER_IMAGE });
  const providers = [
    ...copyClusterApi(),
    { name: 'openstack-ts', type: 'InfrastructureProvider', url: join(ours, 'infrastructure-components.yaml') },
  ];
  const options = { providers, certManager: CERT_MANAGER_RELEASE };
  const choice = flags({
    core: `cluster-api:${CLUSTER_API_VERSION}`,
    bootstrap: `kubeadm:${CLUSTER_API_VERSION}`,
    'control-plane': `kubeadm:${CLUSTER_API_VERSION}`,
    infrastructure: `openstack-ts:${version}`,
  });
  await clusterctl(management, ['init', ...choice, '--wait-providers', '--wait-provider-timeout=600'], options);
  return options;
}
