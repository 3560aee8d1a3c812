import type { OpenStackMachine } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import type { Reconciler } from '../framework/reconciler.js';
import type { Step } from '../framework/steps.js';
import { identityOfMachine } from '../kubernetes/informers.js';
import { syncAddressPairs } from '../resources/server/address-pairs.js';
import { attachPoolAddress, ensureClaim, poolAddressOf } from '../resources/server/pool-address.js';
import { syncServerTags } from '../resources/server/tags.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { deleteClaim, deleteServer } from './delete.js';
import { publishHost } from './host.js';
import { reportFloatingIp } from './ingress.js';
import { joinBalancer, leaveBalancer, memberInputs, recordedBalancerId } from './members.js';
import { findRelated, type MachineScope, type RelatedToMachine } from './scope.js';
import { reconcileServer, reportServerState } from './server.js';
import { watch } from './watches.js';

const INSTANCE = 'InstanceReady';
const INGRESS = 'APIServerIngressReady';
const POOL_ADDRESS = 'FloatingAddressFromPoolReady';

const steps = (provisioned: boolean): Step<MachineScope>[] => [
  { name: 'server', condition: INSTANCE, blocksReady: true, run: reconcileServer },
  { name: 'running', needs: ['server'], condition: INSTANCE, blocksReady: true, run: reportServerState },
  // Once a machine is provisioned, only its server decides Ready, because a machine that is not Ready may be replaced.
  { name: 'hostAndProviderId', needs: ['server'], blocksReady: !provisioned, run: publishHost },
  { name: 'addressClaim', needs: ['running'], condition: POOL_ADDRESS, blocksReady: !provisioned, run: ensureClaim },
  {
    name: 'poolAddress',
    needs: ['addressClaim'],
    condition: POOL_ADDRESS,
    blocksReady: !provisioned,
    inputs: (scope) => [poolAddressOf(scope, scope.serverSpec.name), scope.context.status.resources],
    run: attachPoolAddress,
  },
  {
    name: 'loadBalancerMembers',
    needs: ['running'],
    condition: INGRESS,
    blocksReady: !provisioned,
    inputs: memberInputs,
    run: joinBalancer,
  },
  { name: 'apiFloatingIp', needs: ['running'], condition: INGRESS, run: reportFloatingIp },
  { name: 'tags', condition: TAGS_SYNCED, run: syncServerTags },
  { name: 'addressPairs', needs: ['server'], run: (scope) => syncAddressPairs(scope, scope.context.status) },
];

export const machineReconciler: Reconciler<OpenStackMachine, RelatedToMachine> = {
  resource: openStackMachines,
  informerOf: (informers) => informers.openStackMachines,
  watch,
  identityOf: (machine, informers) => identityOfMachine(informers, machine),
  setsProvisioned: true,
  findRelated,
  relatedCondition: INSTANCE,
  steps,
  deleteSteps: [
    { name: 'deleteMembers', condition: INGRESS, inputs: recordedBalancerId, run: leaveBalancer },
    { name: 'deleteServer', needs: ['deleteMembers'], condition: INSTANCE, run: deleteServer },
    { name: 'deleteAddressClaim', needs: ['deleteServer'], run: deleteClaim },
  ],
};
