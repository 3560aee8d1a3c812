import type { MachineStatus } from '../../api/index.js';
import type { Server } from '../../openstack/nova.js';
import { poolAddressOf } from '../resources/server/pool-address.js';
import { addressesOf } from '../resources/server/state.js';
import type { MachineScope } from './scope.js';

/** Nova learns late of floating IPs and does not list them as a change, so those that we attach are taken from us. */
export function machineAddresses(scope: MachineScope, server: Server): MachineStatus['addresses'] {
  const { serverSpec, owned } = scope;
  const api = serverSpec.cluster.status.apiServerFloatingIP;
  const holdsApi = owned.hasId(api?.portID);
  const fromPool = serverSpec.spec.floatingIPPoolRef && poolAddressOf(scope, serverSpec.name);
  const attached = [fromPool, holdsApi && api?.ip].filter((ip) => typeof ip === 'string');

  const fromNova = addressesOf(server).filter(({ address }) => address !== api?.ip && !attached.includes(address));
  return fromNova.toSpliced(-1, 0, ...attached.map((address) => ({ type: 'ExternalIP', address })));
}
