import { timeToProvision } from './metrics.js';
import type { Scope } from './context.js';

/** The last step: tells Cluster API to go on. It is never taken back. */
export function declareProvisioned({ context, deps, owned }: Scope): undefined {
  if (context.provisioned) return;
  context.status.initialization = { provisioned: true };
  const { kind, metadata } = context.object;
  context.note('Provisioned', `The ${kind} is provisioned`);
  const ageMs = deps.clock.now() - Date.parse(metadata.creationTimestamp ?? '');
  if (ageMs >= 0 && owned.unused.size > 0) timeToProvision.observe({ kind }, ageMs / 1000);
}
