import type { Condition, KubeObject } from '../../runtime/objects.js';

export interface Blocker {
  /** Such as `OpenStackMachine/demo-0`. Objects with the same reason and message share one entry. */
  objects: string[];
  reason: string;
  message: string;
}

type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

/** `blocking` says why objects are not ready, with causes first. `warnings` has the other False conditions. */
export function blockersOf(objects: WithConditions[]): { blocking: Blocker[]; warnings: Blocker[] } {
  const blocking = new Map<string, Blocker>();
  const warnings = new Map<string, Blocker>();
  for (const { kind, metadata, status } of objects) {
    const add = (to: Map<string, Blocker>, { reason, message }: Omit<Blocker, 'objects'>): void => {
      const blocker = to.get(`${reason} ${message}`) ?? { objects: [], reason, message };
      if (!blocker.objects.includes(`${kind}/${metadata.name}`)) blocker.objects.push(`${kind}/${metadata.name}`);
      to.set(`${reason} ${message}`, blocker);
    };
    const conditions = status?.conditions ?? [];
    const ready = conditions.find(({ type }) => type === 'Ready');
    if (conditions.some(({ type, status }) => type === 'Paused' && status === 'True')) {
      add(blocking, { reason: 'Paused', message: 'nothing is done for it until it is unpaused' });
    } else if (!ready) {
      const message = 'no manager has reported on it; check that one runs and watches this namespace';
      add(blocking, { reason: 'NotReconciled', message });
    } else if (ready.status !== 'True') add(blocking, ready);

    for (const condition of conditions) {
      const repeats = ready?.status !== 'True' && condition.message === ready?.message;
      if (condition.status === 'False' && condition.type !== 'Paused' && !repeats) add(warnings, condition);
    }
  }
  const isWait = ({ reason }: Blocker): number => Number(reason.startsWith('Waiting'));
  return { blocking: [...blocking.values()].sort((a, b) => isWait(a) - isWait(b)), warnings: [...warnings.values()] };
}
