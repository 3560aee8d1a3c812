import type { OpenStackCluster } from '../../api/index.js';
import { openStackClusters } from '../../api/resources.js';
import type { Reconciler } from '../framework/reconciler.js';
import { requiredForReady, type Step } from '../framework/steps.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { reconcileApiFloatingIp } from './api-floating-ip.js';
import { reconcileBastionAddress } from './bastion-address.js';
import { BASTION, deleteBastion, deleteOldBastions, oldBastionInputs, reconcileBastion } from './bastion.js';
import { deleteEndpoint, deleteGroups, waitForMachines } from './delete.js';
import { publishEndpoint } from './endpoint.js';
import { reportFailedHosts } from './failed-hosts.js';
import { checkApiListener, syncListeners, warnOfInvalidCidrs } from './listeners.js';
import { MIGRATED, migrateFromSharedHost } from './live-migration.js';
import { LOAD_BALANCER_SYNCED } from './load-balancer-changes.js';
import { syncLoadBalancerTags } from './load-balancer-tags.js';
import { checkLoadBalancer, ensureLoadBalancer } from './load-balancer.js';
import { checkNetworks } from './network-checks.js';
import { deleteNetwork } from './network-removal.js';
import { findExternalNetwork, NETWORK_READY, networkInputs, reconcileNetwork } from './network.js';
import { checkRouter, reconcileRouter } from './router.js';
import {
  findRelated,
  isExternallyManaged,
  waitUntilProvisioned,
  type ClusterScope,
  type RelatedToCluster,
} from './scope.js';
import { GROUPS_READY, reconcileSecurityGroups } from './security-groups.js';
import { reconcileServerGroups } from './server-groups.js';
import { reportSpread } from './spread.js';
import { removeStaleMembers } from './stale-members.js';
import { syncTags } from './tags.js';
import { ensureVirtualIp } from './virtual-ip.js';
import { watch } from './watches.js';
import { deleteWorkloadCredentials } from './workload/application-credential.js';
import { cleanupInputs } from './workload/cleanup.js';
import { cloudConfigInputs, reconcileCloudConfig } from './workload/cloud-config.js';
import { CLOUD_CONFIG_READY } from './workload/connection.js';
import { publishWorkloadName } from './workload/name.js';
import { deleteServiceBalancers, deleteServiceGroups } from './workload/service-cleanup.js';
import { deleteWorkloadVolumes } from './workload/volume-cleanup.js';
import { findZoneSubnets } from './zone-subnets.js';
import { reportFailureDomains } from './zones.js';

const ENDPOINT = 'APIEndpointReady';
const ROUTER = 'RouterReady';

const spec = ({ context }: ClusterScope) => context.object.spec;

/** Once the API has its address, a mistake in a zone that is added later must not stop the steps that look after it. */
const beforeAddress = (provisioned: boolean) => (provisioned ? ['router'] : ['router', 'zoneSubnets']);

const steps = (provisioned: boolean): Step<ClusterScope>[] => [
  ...requiredForReady([
    { name: 'workloadName', run: publishWorkloadName },
    { name: 'failureDomains', inputs: spec, run: reportFailureDomains },
    { name: 'externalNetwork', condition: NETWORK_READY, inputs: spec, run: findExternalNetwork },
    {
      name: 'network',
      needs: ['externalNetwork'],
      condition: NETWORK_READY,
      inputs: networkInputs,
      run: reconcileNetwork,
    },
    { name: 'zoneSubnets', needs: ['network'], condition: NETWORK_READY, run: findZoneSubnets },
    { name: 'networkState', needs: ['network'], condition: NETWORK_READY, run: checkNetworks },
    { name: 'router', needs: ['network'], condition: ROUTER, run: reconcileRouter },
    { name: 'routerState', needs: ['router'], condition: ROUTER, run: checkRouter },
    { name: 'securityGroups', needs: ['network'], condition: GROUPS_READY, run: reconcileSecurityGroups },
    { name: 'loadBalancer', needs: beforeAddress(provisioned), condition: ENDPOINT, run: ensureLoadBalancer },
    { name: 'loadBalancerState', needs: ['loadBalancer'], condition: ENDPOINT, run: checkLoadBalancer },
    { name: 'apiListener', needs: ['loadBalancerState'], condition: ENDPOINT, run: checkApiListener },
    {
      name: 'virtualIp',
      needs: [...beforeAddress(provisioned), 'securityGroups'],
      condition: ENDPOINT,
      run: ensureVirtualIp,
    },
    { name: 'floatingIp', needs: ['loadBalancerState', 'virtualIp'], condition: ENDPOINT, run: reconcileApiFloatingIp },
    { name: 'endpoint', needs: ['floatingIp'], condition: ENDPOINT, run: publishEndpoint },
  ]),
  // A new cluster needs its listeners, but a later edit of them must not make a working cluster look unready.
  {
    name: 'listeners',
    needs: ['loadBalancer'],
    condition: provisioned ? LOAD_BALANCER_SYNCED : ENDPOINT,
    blocksReady: !provisioned,
    run: syncListeners,
  },
  { name: 'allowedCidrs', needs: ['loadBalancer'], inputs: spec, run: warnOfInvalidCidrs },

  // A step that creates resources but does not block Ready needs this one. Once the cluster is provisioned, each create
  // is written to status before it is sent, so that a new leader cannot miss it. See owned-resources.ts.
  { name: 'provisioned', run: waitUntilProvisioned },
  { name: 'serverGroups', needs: ['provisioned'], condition: 'ServerGroupsReady', run: reconcileServerGroups },
  { name: 'oldBastions', needs: ['provisioned'], condition: BASTION, inputs: oldBastionInputs, run: deleteOldBastions },
  { name: 'bastion', needs: ['oldBastions', 'network'], condition: BASTION, run: reconcileBastion },
  { name: 'bastionAddress', needs: ['bastion', 'router'], condition: BASTION, run: reconcileBastionAddress },
  {
    name: 'staleMembers',
    needs: ['provisioned', 'loadBalancer'],
    condition: LOAD_BALANCER_SYNCED,
    run: removeStaleMembers,
  },
  { name: 'spread', condition: 'ControlPlaneSpread', run: reportSpread },
  { name: 'liveMigration', needs: ['provisioned'], condition: MIGRATED, run: migrateFromSharedHost },
  { name: 'hosts', condition: 'HostsHealthy', run: reportFailedHosts },
  { name: 'tags', condition: TAGS_SYNCED, run: syncTags },
  { name: 'loadBalancerTags', needs: ['loadBalancer'], condition: TAGS_SYNCED, run: syncLoadBalancerTags },
  {
    name: 'cloudConfig',
    needs: ['provisioned', 'network'],
    condition: CLOUD_CONFIG_READY,
    inputs: cloudConfigInputs,
    run: reconcileCloudConfig,
  },
];

export const clusterReconciler: Reconciler<OpenStackCluster, RelatedToCluster> = {
  resource: openStackClusters,
  informerOf: (informers) => informers.openStackClusters,
  watch,
  identityOf: ({ spec }) => spec.identityRef,
  setsProvisioned: true,
  isExternallyManaged,
  findRelated,
  steps,
  deleteSteps: [
    { name: 'waitForMachines', run: waitForMachines },
    { name: 'deleteWorkloadCredentials', needs: ['waitForMachines'], run: deleteWorkloadCredentials },
    { name: 'deleteBastion', needs: ['waitForMachines'], run: deleteBastion },
    { name: 'deleteServiceBalancers', needs: ['deleteBastion'], run: deleteServiceBalancers },
    { name: 'deleteServiceGroups', needs: ['deleteServiceBalancers'], inputs: cleanupInputs, run: deleteServiceGroups },
    { name: 'deleteWorkloadVolumes', needs: ['deleteBastion'], inputs: cleanupInputs, run: deleteWorkloadVolumes },
    { name: 'deleteEndpoint', needs: ['deleteBastion'], condition: ENDPOINT, run: deleteEndpoint },
    {
      name: 'deleteNetwork',
      needs: ['deleteEndpoint', 'deleteServiceBalancers'],
      condition: NETWORK_READY,
      run: deleteNetwork,
    },
    { name: 'deleteGroups', needs: ['deleteNetwork'], run: deleteGroups },
  ],
};
