import type { OpenStackCluster } from '../../api/index.js';
import { openStackClusters } from '../../api/resources.js';
import type { Reconciler } from '../framework/reconciler.js';
import type { Step } from '../framework/steps.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { apiFloatingIpInputs, reconcileApiFloatingIp } from './api-floating-ip.js';
import {
  BASTION_READY,
  bastionAddressInputs,
  deleteBastion,
  deleteOldBastions,
  oldBastionInputs,
  reconcileBastion,
  reconcileBastionAddress,
} from './bastion.js';
import { deleteEndpoint, deleteGroups, waitForMachines } from './delete.js';
import { publishEndpoint } from './endpoint.js';
import { listenerInputs, syncListeners } from './listeners.js';
import { syncLoadBalancerTags } from './load-balancer-tags.js';
import { ensureLoadBalancer } from './load-balancer.js';
import { deleteNetwork } from './network-removal.js';
import { findExternalNetwork, networkInputs, reconcileNetwork } from './network.js';
import { reconcileRouter, routerInputs } from './router.js';
import {
  findRelated,
  isExternallyManaged,
  waitUntilProvisioned,
  type ClusterScope,
  type RelatedToCluster,
} from './scope.js';
import { reconcileSecurityGroups } from './security-groups.js';
import { reconcileServerGroups } from './server-groups.js';
import { reportSpread } from './spread.js';
import { removeStaleMembers, staleMemberInputs } from './stale-members.js';
import { syncTags } from './tags.js';
import { ensureVirtualIp } from './virtual-ip.js';
import { watch } from './watches.js';
import { reportFailureDomains, zoneInputs } from './zones.js';

const NETWORK = 'NetworkReady';
const ENDPOINT = 'APIEndpointReady';
const LOAD_BALANCER = 'LoadBalancerSynced';

const steps = (provisioned: boolean): Step<ClusterScope>[] => [
  { name: 'failureDomains', blocksReady: true, inputs: zoneInputs, run: reportFailureDomains },
  {
    name: 'externalNetwork',
    condition: NETWORK,
    blocksReady: true,
    inputs: ({ context }) => context.object.spec.externalNetwork,
    run: findExternalNetwork,
  },
  {
    name: 'network',
    needs: ['externalNetwork'],
    condition: NETWORK,
    blocksReady: true,
    inputs: networkInputs,
    run: reconcileNetwork,
  },
  {
    name: 'router',
    needs: ['network'],
    condition: 'RouterReady',
    blocksReady: true,
    inputs: routerInputs,
    run: reconcileRouter,
  },
  {
    name: 'securityGroups',
    needs: ['network'],
    condition: 'SecurityGroupsReady',
    blocksReady: true,
    run: reconcileSecurityGroups,
  },
  { name: 'loadBalancer', needs: ['router'], condition: ENDPOINT, blocksReady: true, run: ensureLoadBalancer },
  {
    name: 'virtualIp',
    needs: ['router', 'securityGroups'],
    condition: ENDPOINT,
    blocksReady: true,
    run: ensureVirtualIp,
  },
  {
    name: 'apiFloatingIp',
    needs: ['loadBalancer', 'virtualIp'],
    condition: ENDPOINT,
    blocksReady: true,
    inputs: apiFloatingIpInputs,
    run: reconcileApiFloatingIp,
  },
  { name: 'endpoint', needs: ['apiFloatingIp'], condition: ENDPOINT, blocksReady: true, run: publishEndpoint },
  // A later edit of the listeners must not make a working cluster look unready.
  {
    name: 'listeners',
    needs: ['loadBalancer'],
    condition: provisioned ? LOAD_BALANCER : ENDPOINT,
    blocksReady: !provisioned,
    inputs: listenerInputs,
    run: syncListeners,
  },

  // A step that creates something without blocking Ready needs this one: `OwnedResources` explains why.
  { name: 'provisioned', run: waitUntilProvisioned },
  { name: 'serverGroups', needs: ['provisioned'], condition: 'ServerGroupsReady', run: reconcileServerGroups },
  { name: 'spread', condition: 'ControlPlaneSpread', run: reportSpread },
  {
    name: 'deleteBastions',
    needs: ['provisioned'],
    condition: BASTION_READY,
    inputs: oldBastionInputs,
    run: deleteOldBastions,
  },
  { name: 'bastion', needs: ['deleteBastions', 'network'], condition: BASTION_READY, run: reconcileBastion },
  {
    name: 'bastionAddress',
    needs: ['bastion', 'router'],
    condition: BASTION_READY,
    inputs: bastionAddressInputs,
    run: reconcileBastionAddress,
  },
  {
    name: 'staleMembers',
    needs: ['provisioned', 'loadBalancer'],
    condition: LOAD_BALANCER,
    inputs: staleMemberInputs,
    run: removeStaleMembers,
  },
  { name: 'tags', condition: TAGS_SYNCED, run: syncTags },
  {
    name: 'loadBalancerTags',
    needs: ['loadBalancer'],
    condition: TAGS_SYNCED,
    inputs: ({ context, desiredTags }) => [context.status.apiServerManagedLoadBalancer?.id, desiredTags],
    run: syncLoadBalancerTags,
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
    { name: 'deleteBastions', needs: ['waitForMachines'], run: deleteBastion },
    { name: 'deleteEndpoint', needs: ['deleteBastions'], condition: ENDPOINT, run: deleteEndpoint },
    { name: 'deleteNetwork', needs: ['deleteEndpoint'], condition: NETWORK, run: deleteNetwork },
    { name: 'deleteGroups', needs: ['deleteNetwork'], run: deleteGroups },
  ],
};
