import type { OpenStackCluster } from '../../api/index.js';
import { openStackClusters } from '../../api/resources.js';
import type { Reconciler } from '../framework/reconciler.js';
import { requiredForReady, type Step } from '../framework/steps.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { apiFloatingIpInputs, reconcileApiFloatingIp } from './api-floating-ip.js';
import { bastionAddressInputs, reconcileBastionAddress } from './bastion-address.js';
import { BASTION, deleteBastion, deleteOldBastions, oldBastionInputs, reconcileBastion } from './bastion.js';
import { deleteEndpoint, deleteGroups, waitForMachines } from './delete.js';
import { publishEndpoint } from './endpoint.js';
import { listenerInputs, syncListeners } from './listeners.js';
import { loadBalancerTagInputs, syncLoadBalancerTags } from './load-balancer-tags.js';
import { ensureLoadBalancer } from './load-balancer.js';
import { deleteNetwork } from './network-removal.js';
import { findExternalNetwork, reconcileNetwork } from './network.js';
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
import { reportFailureDomains } from './zones.js';

const NETWORK = 'NetworkReady';
const ENDPOINT = 'APIEndpointReady';
const LOAD_BALANCER = 'LoadBalancerSynced';

const spec = ({ context }: ClusterScope) => context.object.spec;

const steps = (provisioned: boolean): Step<ClusterScope>[] => [
  ...requiredForReady([
    { name: 'failureDomains', inputs: spec, run: reportFailureDomains },
    { name: 'externalNetwork', condition: NETWORK, inputs: spec, run: findExternalNetwork },
    { name: 'network', needs: ['externalNetwork'], condition: NETWORK, inputs: spec, run: reconcileNetwork },
    { name: 'router', needs: ['network'], condition: 'RouterReady', inputs: routerInputs, run: reconcileRouter },
    { name: 'securityGroups', needs: ['network'], condition: 'SecurityGroupsReady', run: reconcileSecurityGroups },
    { name: 'loadBalancer', needs: ['router'], condition: ENDPOINT, run: ensureLoadBalancer },
    { name: 'virtualIp', needs: ['router', 'securityGroups'], condition: ENDPOINT, run: ensureVirtualIp },
    {
      name: 'floatingIp',
      needs: ['loadBalancer', 'virtualIp'],
      condition: ENDPOINT,
      inputs: apiFloatingIpInputs,
      run: reconcileApiFloatingIp,
    },
    { name: 'endpoint', needs: ['floatingIp'], condition: ENDPOINT, run: publishEndpoint },
  ]),
  // A new cluster needs its listeners, but a later edit of them must not make a working cluster look unready.
  {
    name: 'listeners',
    needs: ['loadBalancer'],
    condition: provisioned ? LOAD_BALANCER : ENDPOINT,
    blocksReady: !provisioned,
    inputs: listenerInputs,
    run: syncListeners,
  },

  // A step that creates resources but does not block Ready needs this one. Once the cluster is provisioned, each create
  // is written to status before it is sent, so that a new leader cannot miss it. See owned-resources.ts.
  { name: 'provisioned', run: waitUntilProvisioned },
  { name: 'serverGroups', needs: ['provisioned'], condition: 'ServerGroupsReady', run: reconcileServerGroups },
  { name: 'oldBastions', needs: ['provisioned'], condition: BASTION, inputs: oldBastionInputs, run: deleteOldBastions },
  { name: 'bastion', needs: ['oldBastions', 'network'], condition: BASTION, run: reconcileBastion },
  {
    name: 'bastionAddress',
    needs: ['bastion', 'router'],
    condition: BASTION,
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
  { name: 'spread', condition: 'ControlPlaneSpread', run: reportSpread },
  { name: 'tags', condition: TAGS_SYNCED, run: syncTags },
  {
    name: 'loadBalancerTags',
    needs: ['loadBalancer'],
    condition: TAGS_SYNCED,
    inputs: loadBalancerTagInputs,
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
    { name: 'deleteBastion', needs: ['waitForMachines'], run: deleteBastion },
    { name: 'deleteEndpoint', needs: ['deleteBastion'], condition: ENDPOINT, run: deleteEndpoint },
    { name: 'deleteNetwork', needs: ['deleteEndpoint'], condition: NETWORK, run: deleteNetwork },
    { name: 'deleteGroups', needs: ['deleteNetwork'], run: deleteGroups },
  ],
};
