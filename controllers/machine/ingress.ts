import { done, waiting, type Result } from '../framework/result.js';
import type { MachineScope } from './scope.js';

export const INGRESS = 'APIServerIngressReady';

/** The cluster moves the API's floating IP between machines. This only reports on it. */
export function reportFloatingIp({ serverSpec: { role, cluster } }: MachineScope): Result | undefined {
  const address = cluster.status.apiServerFloatingIP;
  if (role !== 'controlplane' || !address) return undefined;
  const why = cluster.status.conditions?.find(({ type, status }) => type === 'APIEndpointReady' && status === 'False');
  if (address.portID && !why) return done;
  return waiting('FloatingIPError', why?.message ?? `waiting for floating IP ${address.ip} to be attached`);
}
