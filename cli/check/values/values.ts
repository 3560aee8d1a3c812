// The refusals of the cloud that follow from the manifests alone. The webhook lets these values through, as CAPO's does.
import { report } from '../admission.js';
import type { Findings } from '../findings.js';
import type { Objects } from '../objects.js';
import type { Plan } from '../plan.js';
import { apiServerProblems } from './api-server.js';
import { checkBootstrapData } from './bootstrap.js';
import { machineProblems } from './machine.js';
import { restrictionProblems, ruleProblems } from './rules.js';
import { subnetProblems } from './subnets.js';

export function checkValues({ clusters }: Plan, objects: Objects, findings: Findings): void {
  for (const { namespace, infrastructure, managedElsewhere, groups } of clusters) {
    if (infrastructure && !managedElsewhere) {
      const { spec } = infrastructure;
      report(findings, infrastructure, [
        ...subnetProblems(spec, (index) => infrastructure.isKnown('managedSubnets', index, 'cidr')),
        ...ruleProblems(spec, (...path) => infrastructure.isKnown(...path)),
        ...restrictionProblems(spec),
        ...apiServerProblems(spec),
      ]);
    }
    for (const { machine, bootstrapSecret } of groups) {
      report(findings, machine, machineProblems(machine.spec));
      if (bootstrapSecret) checkBootstrapData(objects, namespace, bootstrapSecret, findings);
    }
  }
}
