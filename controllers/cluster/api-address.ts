// The floating IP in front of a load balancer or a reserved port.
import { isIP } from 'node:net';
import { UserError } from '../../cloud/user-error.js';
import { LimitError } from '../../runtime/quota.js';
import { attach, ensureFloatingIp, type DesiredFloatingIp } from '../resources/floating-ip.js';
import { wantsFloatingIp } from './desired-resources.js';
import type { ClusterScope } from './scope.js';

export const API_ADDRESS_SLOT = 'floatingip.api';

export function desiredApiFloatingIp({ context, names }: ClusterScope): DesiredFloatingIp {
  return {
    slot: API_ADDRESS_SLOT,
    networkId: context.status.externalNetwork?.id,
    description: names.description,
    named: context.object.spec.apiServer?.floatingIP,
  };
}

/** The address that an endpoint given beforehand leads to. */
async function presetAddress({ context, deps }: ClusterScope): Promise<string | undefined> {
  const { metadata, spec } = context.object;
  const host = spec.controlPlaneEndpoint?.host;
  if (!host || isIP(host)) return host === '' ? undefined : host;
  try {
    const [address] = await deps.tenants.of(() => [metadata.namespace ?? '']).resolve(host);
    return address;
  } catch (error) {
    const advice =
      error instanceof LimitError ? error.message : 'add it to DNS, or set apiServer.floatingIP or apiServer.fixedIP';
    throw new UserError('InvalidSpec', `controlPlaneEndpoint.host ${JSON.stringify(host)} does not resolve; ${advice}`);
  }
}

/** The fixed IP to ask for: the spec's, or with no floating IP, the one that the endpoint leads to. */
export async function wantedFixedIp(scope: ClusterScope): Promise<string | undefined> {
  const { spec } = scope.context.object;
  if (spec.apiServer?.fixedIP) return spec.apiServer.fixedIP;
  return wantsFloatingIp(spec) ? undefined : presetAddress(scope);
}

/** Points the API's floating IP at the port, and returns its address. `known` is the address that status has. */
export async function attachApiFloatingIp(scope: ClusterScope, portId: string, known?: string): Promise<string> {
  const { resources, project } = scope;
  const desired = desiredApiFloatingIp(scope);
  const isChosen = desired.named ?? (await resources.find(project.caches.floatingIps, desired.slot));
  const expected = isChosen ? undefined : (known ?? (await presetAddress(scope)));
  const wasInUse = known !== undefined || scope.context.provisioned;
  const floatingIp = await ensureFloatingIp(scope, { ...desired, expected, wasInUse });
  return (await attach(scope, floatingIp, [portId], { wasAttached: known !== undefined })).floating_ip_address;
}
