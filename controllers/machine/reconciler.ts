import type { OpenStackMachine } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { identityOfMachine, type Informers } from '../kubernetes/informers.js';
import { declareProvisioned } from '../framework/provisioned.js';
import type { Step } from '../framework/result.js';
import { untilProvisioned, type Reconciler } from '../framework/reconciler.js';
import { syncAddressPairs } from '../resources/server/address-pairs.js';
import { ensurePoolAddress } from '../resources/server/pool-address.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { adoptMachine, beginTakeover } from '../takeover/steps.js';
import { reportFloatingIp } from './ingress.js';
import { joinBalancer, leaveBalancer } from './members.js';
import { prepare, type RelatedToMachine, type MachineScope } from './scope.js';
import { reconcileServer } from './server.js';
import { reportBootTags, syncTags } from './tags.js';
import { releaseAddress, removeServer } from './delete.js';

export const MACHINE_FINALIZER = `openstackmachine.${GROUP}`;

const INSTANCE = 'InstanceReady';
const INGRESS = 'APIServerIngressReady';

const member: Step<MachineScope> = { condition: INGRESS, run: joinBalancer };
const poolAddress: Step<MachineScope> = {
  condition: 'FloatingAddressFromPoolReady',
  run: (scope) => ensurePoolAddress(scope, scope.serverSpec),
};

export function machineReconciler(
  informers: Informers,
  workers: number,
): Reconciler<OpenStackMachine, RelatedToMachine> {
  return {
    informer: informers.openStackMachines,
    finalizer: MACHINE_FINALIZER,
    workers,
    provisions: true,
    condition: INSTANCE,
    identityOf: (machine) => identityOfMachine(informers, machine),
    begin: beginTakeover,
    prepare,
    steps: [
      adoptMachine,
      { condition: INSTANCE, run: reconcileServer },
      untilProvisioned(poolAddress),
      untilProvisioned(member),
      untilProvisioned({ condition: TAGS_SYNCED, advisory: true, run: reportBootTags }),
      { run: declareProvisioned },
    ],
    followUps: [
      poolAddress,
      member,
      { condition: INGRESS, run: reportFloatingIp },
      { condition: TAGS_SYNCED, run: syncTags },
      { run: (scope) => syncAddressPairs(scope, scope.serverSpec, scope.context.status) },
    ],
    teardown: [
      adoptMachine,
      { condition: INGRESS, run: leaveBalancer },
      { condition: INSTANCE, run: removeServer },
      { run: releaseAddress },
    ],
  };
}
