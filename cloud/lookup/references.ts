import { namesOf, type Finder } from './finder.js';
import { networkReferences } from './network-references.js';
import { serverReferences } from './server-references.js';

export type References = ReturnType<typeof references>;

/**
 * Finds what users' manifests refer to, or throws a UserError that helps to correct it. resolver.ts says
 * when a create may go ahead regardless. Answers are shared between all who ask, so each call takes no signal.
 */
export function references(tools: Finder) {
  const { api, call, shared, byName } = tools;
  const { cinder, octavia } = api;
  const enabled = async (from: typeof octavia.flavors) =>
    (await from.list({}, call)).filter((each) => each.enabled !== false);

  return {
    ...serverReferences(tools),
    ...networkReferences(tools),

    volumeType: byName('volume type', () => cinder.types.list({}, call)),
    volumeZone: byName('volume availability zone', async () =>
      (await cinder.zones(call)).filter((zone) => zone.available),
    ),

    loadBalancerProviders: shared('loadBalancerProviders', async () => namesOf(await octavia.providers.list({}, call))),
    loadBalancerProvider: byName('load balancer provider', () => octavia.providers.list({}, call)),
    loadBalancerFlavor: byName('load balancer flavor', () => enabled(octavia.flavors)),
    loadBalancerZone: byName('load balancer availability zone', () => enabled(octavia.zones)),
  };
}
