import type { Condition, KubeObject } from '../../runtime/objects.js';

export interface Obstacle {
  /** Such as `OpenStackMachine/demo-0`. Several that say the same are one entry. */
  objects: string[];
  reason: string;
  message: string;
}

type Reporting = KubeObject & { status?: { conditions?: Condition[] } };

/** `blocking` keeps an object from being ready, causes before their effects. `warnings` are the other false conditions. */
export function obstaclesOf(objects: Reporting[]): { blocking: Obstacle[]; warnings: Obstacle[] } {
  const blocking = new Map<string, Obstacle>();
  const warnings = new Map<string, Obstacle>();
  for (const { kind, metadata, status } of objects) {
    const add = (to: Map<string, Obstacle>, { reason, message }: Omit<Obstacle, 'objects'>): void => {
      const obstacle = to.get(`${reason} ${message}`) ?? { objects: [], reason, message };
      if (!obstacle.objects.includes(`${kind}/${metadata.name}`)) obstacle.objects.push(`${kind}/${metadata.name}`);
      to.set(`${reason} ${message}`, obstacle);
    };
    const conditions = status?.conditions ?? [];
    const ready = conditions.find(({ type }) => type === 'Ready');
    if (conditions.some(({ type, status }) => type === 'Paused' && status === 'True')) {
      add(blocking, { reason: 'Paused', message: 'nothing is done for it until it is unpaused' });
    } else if (!ready) {
      add(blocking, {
        reason: 'NotReconciled',
        message: 'no manager has reported on it; check that one runs and watches this namespace',
      });
    } else if (ready.status !== 'True') add(blocking, ready);

    for (const condition of conditions) {
      const repeats = ready?.status !== 'True' && condition.message === ready?.message;
      if (condition.status === 'False' && condition.type !== 'Paused' && !repeats) add(warnings, condition);
    }
  }
  const isWait = ({ reason }: Obstacle): number => Number(reason.startsWith('Waiting'));
  return { blocking: [...blocking.values()].sort((a, b) => isWait(a) - isWait(b)), warnings: [...warnings.values()] };
}
