import type { OpenStackMachine } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Reconciler } from '../framework/reconciler.js';
import type { Step } from '../framework/steps.js';
import { identityOfMachine } from '../kubernetes/informers.js';
import { syncAddressPairs } from '../resources/server/address-pairs.js';
import { attachPoolAddress, ensureClaim } from '../resources/server/pool-address.js';
import { checkTrunks } from '../resources/server/port-checks.js';
import { syncPortGroups } from '../resources/server/port-groups.js';
import { syncServerTags } from '../resources/server/tags.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { reportImage, reportPorts, reportVolumes } from './attachments.js';
import { deleteClaim, deleteServer } from './delete.js';
import { leaveEarly } from './early-removal.js';
import { publishHost } from './host.js';
import { INGRESS, reportFloatingIp } from './ingress.js';
import { joinBalancer, leaveBalancer, recordedBalancerId } from './members.js';
import { diagnoseBeforeDelete, lookForNode, NODE_JOINED, reportNode } from './node-join/steps.js';
import { findRelated, type MachineScope, type RelatedToMachine } from './scope.js';
import { syncGroupEdits } from './security-groups.js';
import { reconcileServer, reportServerState } from './server.js';
import { watch } from './watches.js';

const INSTANCE = 'InstanceReady';
const GROUPS_READY = 'SecurityGroupsReady';
const POOL_ADDRESS = 'FloatingAddressFromPoolReady';

/** A machine that is not Ready may be replaced, so once it is provisioned these steps have no say in that. */
const untilProvisioned = (provisioned: boolean) => ({ blocksReady: !provisioned, onlyProvisions: true });

const steps = (provisioned: boolean): Step<MachineScope>[] => [
  { name: 'server', condition: INSTANCE, blocksReady: true, run: reconcileServer },
  { name: 'running', needs: ['server'], condition: INSTANCE, blocksReady: true, run: reportServerState },
  { name: 'ports', needs: ['server'], condition: 'PortsReady', blocksReady: true, run: reportPorts },
  { name: 'volumes', needs: ['server'], condition: 'VolumesReady', blocksReady: true, run: reportVolumes },
  { name: 'hostAndProviderId', needs: ['server'], ...untilProvisioned(provisioned), run: publishHost },
  {
    name: 'addressClaim',
    needs: ['running'],
    condition: POOL_ADDRESS,
    ...untilProvisioned(provisioned),
    run: ensureClaim,
  },
  {
    name: 'poolAddress',
    needs: ['addressClaim', 'ports'],
    condition: POOL_ADDRESS,
    ...untilProvisioned(provisioned),
    run: (scope) => attachPoolAddress(scope, conditionOf(scope.context.object, POOL_ADDRESS)?.status === 'True'),
  },
  {
    name: 'loadBalancerMembers',
    needs: ['running', 'ports'],
    condition: INGRESS,
    ...untilProvisioned(provisioned),
    run: joinBalancer,
  },
  { name: 'earlyRemoval', condition: INGRESS, run: leaveEarly },
  { name: 'apiFloatingIp', needs: ['running'], condition: INGRESS, run: reportFloatingIp },
  { name: 'tags', condition: TAGS_SYNCED, run: syncServerTags },
  { name: 'addressPairs', needs: ['server'], run: (scope) => syncAddressPairs(scope, scope.context.status) },
  { name: 'securityGroupEdits', needs: ['server'], condition: GROUPS_READY, run: syncGroupEdits },
  { name: 'securityGroups', needs: ['securityGroupEdits'], condition: GROUPS_READY, run: syncPortGroups },
  { name: 'trunks', needs: ['server'], condition: 'TrunksReady', run: checkTrunks },
  { name: 'image', needs: ['volumes'], run: reportImage },
  { name: 'nodeDiagnosis', needs: ['server'], run: lookForNode },
  { name: 'node', needs: ['nodeDiagnosis'], condition: NODE_JOINED, run: reportNode },
];

export const machineReconciler: Reconciler<OpenStackMachine, RelatedToMachine> = {
  resource: openStackMachines,
  informerOf: (informers) => informers.openStackMachines,
  watch,
  identityOf: (machine, informers) => identityOfMachine(informers, machine),
  setsProvisioned: true,
  hasServer: ({ spec }) => Boolean(spec.providerID),
  findRelated,
  relatedCondition: INSTANCE,
  steps,
  deleteSteps: [
    { name: 'lastNodeDiagnosis', run: diagnoseBeforeDelete },
    { name: 'deleteMembers', condition: INGRESS, inputs: recordedBalancerId, run: leaveBalancer },
    { name: 'deleteServer', needs: ['deleteMembers'], condition: INSTANCE, run: deleteServer },
    { name: 'deleteAddressClaim', needs: ['deleteServer'], run: deleteClaim },
  ],
};
