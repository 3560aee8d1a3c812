import { conditionOf } from '../../api/validation/evidence.js';
import { timestamp } from '../../runtime/status.js';
import type { NewCondition } from '../framework/context.js';
import type { Dependencies } from '../framework/dependencies.js';
import { machines, type Machine } from '../kubernetes/other-kinds.js';

interface Options {
  signal: AbortSignal;
  fieldManager?: string;
}

/** Does nothing if the Machine has the condition already. */
export async function applyMachineCondition(
  deps: Dependencies,
  machine: Machine,
  condition: NewCondition,
  options: Options,
) {
  const shown = conditionOf(machine, condition.type);
  if (shown?.status === condition.status && shown.reason === condition.reason && shown.message === condition.message)
    return;
  const lastTransitionTime =
    shown?.status === condition.status ? shown.lastTransitionTime : timestamp(deps.clock.now());
  await applyMachineStatus(deps, machine, { conditions: [{ ...condition, lastTransitionTime }] }, options);
}

/** Applied server-side, so that a field manager owns its one entry of a list that Cluster API writes too. */
export async function applyMachineStatus(
  { kube, informers }: Dependencies,
  { metadata: { name, namespace } }: Machine,
  status: Machine['status'],
  { signal, fieldManager }: Options,
): Promise<void> {
  const body = { apiVersion: machines.apiVersion, kind: machines.kind, metadata: { name, namespace }, status };
  const options = { type: 'apply', subresource: 'status', fieldManager } as const;
  informers.machines.observe(await kube.patch(machines, { name, namespace }, body, signal, options));
}
