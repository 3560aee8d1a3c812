// These stories run on the simulated cloud and on the real lab. Each applies the manifests of a page under docs/tasks.
import { scenario, story } from '../scenario.js';
import { apiRollouts } from './api-rollouts.js';
import { bareMetal, fallbackFlavors } from './capacity.js';
import { securityGroupEdits } from './security-groups.js';
import { failedHost, threeHosts, twoHosts } from './shared-hosts.js';
import { teamLabels } from './team-labels.js';
import { zoneSubnets } from './zone-subnets.js';

/** Without an administrator, no flavor can be added, no role granted, and no server put on a given host. */
export function dayTwo({ hasAdministrator }) {
  story("a Machine's labels", teamLabels);
  story('security groups', securityGroupEdits);
  story('the subnets of zones', zoneSubnets);
  for (const provider of ['amphora', 'ovn']) story(`an ${provider} load balancer`, apiRollouts(provider));
  if (!hasAdministrator) return;

  story('fallback flavors', fallbackFlavors);
  story('a control plane', { long: true }, threeHosts);
  story('a control plane in a zone of two hosts', { long: true }, twoHosts);
  story('a failed hypervisor', failedHost);
  describe('bare metal', () => scenario('gets no host, and no warning of a shared one', bareMetal));
}
