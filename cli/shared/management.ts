// The commands' read-only view of the management cluster.
import type { IdentityRef } from '../../api/index.js';
import { openStackClusterIdentities } from '../../api/resources.js';
import { UserError } from '../../cloud/user-error.js';
import { configFromSecret } from '../../controllers/credentials/secret.js';
import { secrets } from '../../controllers/kubernetes/other-kinds.js';
import { readCloudConfig, type CloudConfig } from '../../openstack/config.js';
import { KubeClient } from '../../runtime/client.js';
import { loadConnection } from '../../runtime/kubeconfig.js';
import { keyOf, type KubeObject, type ObjectRef, type Resource } from '../../runtime/objects.js';
import { loadLocalCloud } from './local-cloud.js';
import type { CloudFlags, KubeFlags } from './options.js';
import { askPassword } from './prompt.js';
import { call } from './session.js';

export interface Management {
  kube: KubeClient;
  /** Undefined for all. */
  namespace: string | undefined;
}

export async function withManagement<T>(flags: KubeFlags, work: (management: Management) => Promise<T>): Promise<T> {
  const connection = await loadConnection(flags);
  const kube = new KubeClient(connection);
  const namespace = flags.allNamespaces ? undefined : flags.namespace || connection.namespace || 'default';
  try {
    return await work({ kube, namespace });
  } finally {
    await kube.close();
  }
}

/** Such as `in namespace web`, for messages. */
export function scopeOf({ namespace }: Management): string {
  return namespace ? `in namespace ${namespace}` : 'in any namespace';
}

/** Reads the credentials of an `identityRef`. Unlike the controllers, it adds no label or finalizer. */
export async function storedConfig(
  kube: KubeClient,
  namespace: string | undefined,
  ref: IdentityRef,
): Promise<CloudConfig> {
  const mustGet = async <T extends KubeObject>(resource: Resource<T>, wanted: ObjectRef): Promise<T> => {
    const found = await kube.get(resource, wanted, call.signal);
    if (!found) throw new UserError('CredentialsNotFound', `${resource.kind} ${keyOf(wanted)} not found`);
    return found;
  };
  const { name } = ref;
  const secretRef =
    ref.type === 'Secret' ? { namespace, name } : (await mustGet(openStackClusterIdentities, { name })).spec.secretRef;
  return configFromSecret(await mustGet(secrets, secretRef), ref);
}

/** Loads the entry that `--os-cloud` names. The password is asked for once, for all regions. */
export async function localConfigs(name: string, flags: CloudFlags): Promise<(region?: string) => CloudConfig> {
  const cloud = await loadLocalCloud(name, { askPassword });
  return (region) => readCloudConfig({ ...cloud, region: flags.osRegionName ?? region });
}
