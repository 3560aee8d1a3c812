import { timeToProvision } from './metrics.js';
import type { Scope } from './context.js';

/** The last step: tells Cluster API to go on. It is never taken back. */
export function declareProvisioned({ pass, world, ledger }: Scope): undefined {
  if (pass.provisioned) return;
  pass.status.initialization = { provisioned: true };
  const { kind, metadata } = pass.object;
  pass.note('Provisioned', `The ${kind} is provisioned`);
  const ageMs = world.clock.now() - Date.parse(metadata.creationTimestamp ?? '');
  if (ageMs >= 0 && ledger.unused.size > 0) timeToProvision.observe({ kind }, ageMs / 1000);
}
