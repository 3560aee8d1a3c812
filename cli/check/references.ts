// What the checks against the cloud share, and how the failures of the controllers' resolver become findings.
import type { Path } from '../../api/json.js';
import { Resolver, type Failure } from '../../cloud/lookup/resolver.js';
import type { Project } from '../../cloud/project.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Located } from './admission.js';
import type { NetworkReader } from './cloud/networks.js';
import type { Findings, Where } from './findings.js';

export interface Context {
  project: Project;
  findings: Findings;
  readNetwork: NetworkReader;
  /** Whether the credentials are the operator's own, and not those that the manager will use. */
  isLocalLogin?: boolean;
}

/** `whereIs` gives undefined for a field that is not to be reported. An outage is no finding, and is thrown. */
export function reportFailures(
  failures: Failure[],
  findings: Findings,
  whereIs: (path: Path) => Where | undefined,
): void {
  const isOutage = ({ error }: Failure) =>
    error instanceof OpenStackError && ['unavailable', 'rateLimited'].includes(error.kind);
  for (const { path, severity, error } of failures.filter((each) => !isOutage(each))) {
    const where = whereIs(path);
    if (where && severity !== 'unanswered') findings[severity](where, error.message);
  }
  const outage = failures.find(isOutage);
  if (outage) throw outage.error;
}

/** The answer or, if the manifest is at fault, nothing and a finding. */
export async function attempt<T>(findings: Findings, where: Where, lookUp: () => T | Promise<T>) {
  const resolver = new Resolver();
  const answer = await resolver.required(Promise.resolve().then(lookUp));
  reportFailures(resolver.failures, findings, () => where);
  return answer;
}

export const unlessPlaceholder = (located: Located<unknown>) => (path: Path) =>
  located.isKnown(...path) ? located.at(...path) : undefined;
