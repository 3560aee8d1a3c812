// What cloud.conf has to say about the load balancers of Services.
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { AMPHORA_NAMES } from '../../../cloud/lookup/load-balancer-options.js';
import { loadBalancerSetting, type CloudConf } from '../../../cloud/workload/cloud-conf.js';
import { OpenStackError } from '../../../openstack/errors.js';
import { BALANCER_SLOT, loadBalancerSpec } from '../../resources/load-balancer.js';
import type { ClusterScope } from '../scope.js';

type Settings = Pick<CloudConf, 'externalNetworkId' | 'subnetId' | 'octavia'>;

export async function loadBalancerSettings(scope: ClusterScope): Promise<Settings> {
  const externalNetworkId = scope.context.status.externalNetwork?.id;
  return { externalNetworkId, subnetId: await subnetOf(scope), octavia: await octaviaOf(scope) };
}

/** With two address families, one subnet would be wrong for the Services of the other. */
async function subnetOf({ context, project }: ClusterScope): Promise<string | undefined> {
  const { id, subnets = [] } = context.status.network ?? {};
  const { primarySubnet } = context.object.spec;
  if (new Set(subnets.map(({ cidr }) => cidr.includes(':'))).size > 1) return undefined;
  if (primarySubnet) return (await project.references.subnet(primarySubnet, id)).id;
  return subnets.length === 1 ? subnets[0]?.id : undefined;
}

/** OCCM asks for `amphora` unless it is told otherwise, whatever the cloud's default is. */
async function octaviaOf({ context, project, resources }: ClusterScope): Promise<Settings['octavia']> {
  const { spec } = context.object;
  const settings = spec.workloadCloudConfig?.settings ?? {};
  const chosen = loadBalancerSetting(settings, 'lb-provider');
  if (chosen) return { provider: chosen };
  if (loadBalancerSetting(settings, 'enabled') === 'false') return undefined;
  const ofApi = loadBalancerSpec(spec) && (await resources.find(project.caches.loadBalancers, BALANCER_SLOT));
  if (ofApi?.provider) return { provider: ofApi.provider };
  try {
    const offered = (await unlessForbidden(project.references.loadBalancerProviders())) ?? [];
    return { provider: [...AMPHORA_NAMES, 'ovn'].find((name) => offered.includes(name)) ?? offered.toSorted()[0] };
  } catch (error) {
    if (error instanceof OpenStackError && error.kind === 'noService') return undefined;
    throw error;
  }
}
