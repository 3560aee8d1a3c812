// How many machines a control plane or a MachineDeployment has, at rest and during a rollout.
import { valueAt, type Path } from '../../api/json.js';
import { whereIn, type Findings, type Where } from './findings.js';
import { fieldAt, textAt, type Entry } from './objects.js';

const AUTOSCALER_MINIMUM = 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size';
const STRATEGY = ['rollout.strategy', 'rolloutStrategy', 'strategy'];

export interface Scale {
  replicas: number;
  /** The extra machines of a rollout. */
  surge: number;
  where: Where;
}

/** `spec` is the part of `entry` at `prefix`. `defaults` is its class, in a topology. */
export function scaleOf(
  { entry, prefix, spec, metadata }: { entry: Entry; prefix: Path; spec: unknown; metadata: unknown },
  findings: Findings,
  defaults?: unknown,
): Scale {
  const where = whereIn(entry, ...prefix, 'replicas');
  const written = valueAt(spec, 'replicas') ?? Number(textAt(metadata, 'annotations', AUTOSCALER_MINIMUM) ?? 1);
  if (typeof written !== 'number' || !Number.isSafeInteger(written) || written < 0) {
    findings.error(where, 'must be a whole number, without quotes');
    return { replicas: 0, surge: 0, where };
  }
  const own = fieldAt(spec, ...STRATEGY);
  const strategy = own.value ?? fieldAt(defaults, ...STRATEGY).value;
  const maxSurge = valueAt(strategy, 'rollingUpdate', 'maxSurge') ?? 1;
  const percent = typeof maxSurge === 'string' ? /^(\d+)%$/.exec(maxSurge)?.[1] : undefined;
  const surge = percent ? Math.ceil((written * Number(percent)) / 100) : Number(maxSurge);
  if (!Number.isSafeInteger(surge) || surge < 0) {
    const field = whereIn(entry, ...prefix, ...own.path, 'rollingUpdate', 'maxSurge');
    findings.error(field, 'must be a whole number or a percentage');
    return { replicas: written, surge: 0, where };
  }
  return { replicas: written, surge: textAt(strategy, 'type') === 'OnDelete' ? 0 : Math.min(surge, written), where };
}
