// Gathers all findings into the lists `Blocking` and `Warnings`.
import type { Condition } from '../../runtime/objects.js';
import { flatten, type Node } from './node.js';

export interface Blocker {
  /** Such as `OpenStackMachine/demo-0`. Objects with the same reason and message share one entry. */
  objects: string[];
  reason: string;
  message: string;
  /** The conditions that have this message. There are none for what the command has found out by itself. */
  conditions: Pick<Condition, 'type' | 'status'>[];
}

export interface Finding {
  object: string;
  blocking: boolean;
  reason: string;
  message: string;
  condition?: Pick<Condition, 'type' | 'status'>;
}

/** What is wrong in one object's tree, unless a condition of as much weight names the resource already. */
export function findingsOfTree({ kind, name, children }: Node, reported: Finding[]): Finding[] {
  const object = `${kind}/${name}`;
  const own = reported.filter((each) => each.object === object);
  return flatten(children).flatMap(({ id, problem }) => {
    if (!problem) return [];
    const isReported = own.some((each) => id && each.message.includes(id) && (each.blocking || !problem.blocking));
    return isReported ? [] : { object, ...problem };
  });
}

/** `blocking` says why objects are not ready, with causes before waits. `warnings` has the rest. */
export function blockersOf(findings: Finding[]): { blocking: Blocker[]; warnings: Blocker[] } {
  const merge = (some: Finding[]): Blocker[] => {
    const blockers = new Map<string, Blocker>();
    for (const { object, reason, message, condition } of some) {
      const blocker = blockers.get(`${reason} ${message}`) ?? { objects: [], reason, message, conditions: [] };
      if (!blocker.objects.includes(object)) blocker.objects.push(object);
      if (
        condition &&
        !blocker.conditions.some((each) => each.type === condition.type && each.status === condition.status)
      )
        blocker.conditions.push(condition);
      blockers.set(`${reason} ${message}`, blocker);
    }
    return [...blockers.values()];
  };
  const isWait = ({ reason }: Blocker): number => Number(reason.startsWith('Waiting'));
  return {
    blocking: merge(findings.filter(({ blocking }) => blocking)).sort((a, b) => isWait(a) - isWait(b)),
    warnings: merge(findings.filter(({ blocking }) => !blocking)),
  };
}
