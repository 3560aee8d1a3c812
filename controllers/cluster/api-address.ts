// The floating IP in front of a load balancer or a reserved port.
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import type { ClusterSpec } from '../../api/index.js';
import { Problem } from '../../cloud/problem.js';
import { attach, ensureFloatingIp, type AddressWish } from '../floating-ip.js';
import type { ClusterScope } from './scope.js';

export const API_ADDRESS_SLOT = 'floatingip.api';

/** One at a time: a look-up holds a thread that every cloud's connections need, and a tenant chooses the name. */
let lastLookup: Promise<unknown> = Promise.resolve();

export function wantsFloatingIp({ apiServer }: ClusterSpec): boolean {
  return apiServer?.enableFloatingIP !== false;
}

export function apiAddressWish({ pass, names }: ClusterScope): AddressWish {
  return {
    slot: API_ADDRESS_SLOT,
    networkId: pass.status.externalNetwork?.id,
    description: names.description,
    named: pass.object.spec.apiServer?.floatingIP,
  };
}

/** The address that an endpoint given beforehand leads to. */
export async function presetAddress({ controlPlaneEndpoint }: ClusterSpec): Promise<string | undefined> {
  const host = controlPlaneEndpoint?.host;
  if (!host || isIP(host)) return host === '' ? undefined : host;
  try {
    const answer = lastLookup.then(() => lookup(host, { order: 'ipv4first' }));
    lastLookup = answer.catch(() => undefined);
    return (await answer).address;
  } catch {
    throw new Problem(
      'InvalidSpec',
      `controlPlaneEndpoint.host ${JSON.stringify(host)} does not resolve; add it to DNS, or set apiServer.floatingIP or apiServer.fixedIP`,
    );
  }
}

/** The fixed IP to ask for: the spec's, or with no floating IP, the one that the endpoint leads to. */
export async function wantedFixedIp(spec: ClusterSpec): Promise<string | undefined> {
  if (spec.apiServer?.fixedIP) return spec.apiServer.fixedIP;
  return wantsFloatingIp(spec) ? undefined : presetAddress(spec);
}

/** Returns the floating IP that leads to the port. `known` is what status says. */
export async function frontPort(
  scope: ClusterScope,
  portId: string,
  known: string | undefined,
): Promise<string | undefined> {
  const { pass, engine, project } = scope;
  const { spec } = pass.object;
  if (!wantsFloatingIp(spec)) return undefined;
  const wish = apiAddressWish(scope);
  let address = known;
  await engine.routine('api-address', [portId, wish.named], async () => {
    const settled = wish.named ?? (await engine.find(project.inventories.floatingIps, wish.slot));
    const expected = settled ? undefined : (known ?? (await presetAddress(spec)));
    address = (await attach(scope, await ensureFloatingIp(scope, { ...wish, expected }), [portId])).floating_ip_address;
    return undefined;
  });
  return address;
}
