// What a Machine is worth to its cluster now. `ControlPlaneSpread` and `capo-ts hosts` both go by this.
import type { OpenStackMachine } from '../../api/index.js';
import type { Health, Placed } from '../../cloud/spread.js';
import { machineOf, openStackMachineOf, type Informers } from '../kubernetes/informers.js';
import { isDeleting } from '../kubernetes/metadata.js';
import type { Machine } from '../kubernetes/other-kinds.js';
import { RUNNING_STATES } from '../resources/server/state.js';

/** Either object may be missing. */
export function healthOf(
  machine: Machine | undefined,
  infrastructure: OpenStackMachine | undefined,
): Pick<Placed, 'health' | 'state'> {
  const hasRun = Boolean(infrastructure?.spec.providerID) || machine?.status?.nodeRef !== undefined;
  const state = infrastructure ? infrastructure.status?.instanceState : hasRun ? 'DELETED' : undefined;
  const isGoing = !infrastructure || isDeleting(infrastructure);
  const health = (): Health => {
    // Cluster API takes a machine out of etcd after the drain, just before it deletes the OpenStackMachine.
    if (isGoing && (!machine || isDeleting(machine))) return 'deleting';
    if (!machine || !hasRun) return 'new';
    if (isGoing) return 'down';
    if (state === undefined || state === 'UNKNOWN') return 'unknown';
    return RUNNING_STATES.includes(state) ? 'running' : 'down';
  };
  // The status of an object that is being deleted keeps its last state.
  return { health: health(), state: isGoing && health() === 'down' ? 'DELETED' : state };
}

export interface ControlPlaneMachine extends Placed {
  machine: Machine;
  infrastructure: OpenStackMachine | undefined;
}

/** The label may be on either object, and a Machine has its vote even if its OpenStackMachine has gone. */
export function controlPlaneOf(informers: Informers, clusterKey: string): ControlPlaneMachine[] {
  const machines = new Set([
    ...informers.machines.byIndex('controlPlane', clusterKey),
    ...informers.openStackMachines
      .byIndex('controlPlane', clusterKey)
      .flatMap((each) => machineOf(informers, each) ?? []),
  ]);
  return [...machines].map((machine) => {
    const infrastructure = openStackMachineOf(informers, machine);
    const { name } = machine.metadata;
    return {
      name,
      machine,
      infrastructure,
      hostId: infrastructure?.status?.hostID,
      ...healthOf(machine, infrastructure),
    };
  });
}
