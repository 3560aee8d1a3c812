import { Resolver } from '../../../cloud/lookup/resolver.js';
import { call } from '../../shared/session.js';
import { report } from '../admission.js';
import type { Plan } from '../plan.js';
import { error, warning, type Problem } from '../problems.js';
import { reportFailures, unlessPlaceholder, type Context } from '../references.js';
import { externalNetworkProblems } from './floating-ips.js';

const NETWORK = ['floatingIPNetwork'];

/** Checks a floating IP pool against the cloud. */
export async function checkPool(pool: Plan['pools'][number], context: Context): Promise<undefined> {
  const { project, findings, readNetwork } = context;
  const { floatingIPNetwork, maxIPs, preAllocatedFloatingIPs: named = [] } = pool.spec;
  const resolver = new Resolver();
  const network = await resolver.at(...NETWORK).required(project.references.externalNetwork(floatingIPNetwork));
  reportFailures(resolver.failures, findings, unlessPlaceholder(pool));

  const problems: Problem[] = [];
  if (network && maxIPs !== 0) problems.push(...externalNetworkProblems(NETWORK, await readNetwork(network.id)));
  if (!network && resolver.failures.length === 0) {
    const message = `project ${project.name} has no external network to allocate from; ask the cloud's operator for one`;
    problems.push(error(NETWORK, message));
  }
  const held = named.length > 0 ? await project.caches.floatingIps.kind.list(call) : [];
  for (const [index, address] of named.entries()) {
    if (held.some(({ floating_ip_address }) => floating_ip_address === address)) continue;
    const message = `project ${project.name} has no floating IP ${address}, so the pool would skip it; correct or remove it`;
    problems.push(warning(['preAllocatedFloatingIPs', index], message));
  }
  report(findings, pool, problems);
}
