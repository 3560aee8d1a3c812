import type { MachineStatus } from '../../../api/index.js';
import { describe } from '../../../cloud/blockers.js';
import { familyOf, normalCidr } from '../../../cloud/ip.js';
import type { Port } from '../../../openstack/neutron.js';
import { sameJson } from '../../../runtime/status.js';
import { portSpecsOf, type ServerScope, type ServerSpec } from './spec.js';
import { addressPairsOf, pairBody, type AddressPair } from './port-request.js';
import { findPorts } from './ports.js';

/** The status of a machine, or of a bastion. */
type ServerStatus = Pick<MachineStatus, 'resolved'>;

/**
 * Brings each port's address pairs in line with the spec. `resolved` lists those that are ours: the cloud controller
 * adds pairs for pod routes, and they have to stay.
 */
export async function syncAddressPairs(scope: ServerScope, status: ServerStatus): Promise<undefined> {
  const { serverSpec } = scope;
  const { cluster } = serverSpec;
  if (cluster.spec.apiServer?.managedVIP?.enabled && !cluster.status.apiServerVIP) return;
  const { api, caches } = scope.project;
  const specs = portSpecsOf(serverSpec.spec);

  for (const [index, known] of (await findPorts(scope, serverSpec)).entries()) {
    if (!known || known.port_security_enabled === false) continue;
    const recorded = status.resolved?.ports?.find(({ name }) => name === known.name)?.allowedAddressPairs ?? [];
    const wanted = addressPairsOf(serverSpec, specs[index] ?? {}, known.network_id);
    if (pairsFor(known, recorded, wanted)) {
      recordPairs(status, known, uniqueOn(known, [...recorded, ...wanted]));
      const port = await caches.ports.read(known.id, scope.call);
      const pairs = port && pairsFor(port, recorded, wanted);
      if (pairs) {
        const body = { allowed_address_pairs: pairs.map(pairBody) };
        caches.ports.put(await api.neutron.ports.update(port.id, body, scope.call));
        const message = `${describe('Port', port)} lacked some of its allowed address pairs; added them again`;
        if (sameJson(recorded, wanted)) scope.context.event('Repaired', message);
      }
    }
    recordPairs(status, known, wanted);
  }
}

/** The port's new list, or undefined if it is right as it is. */
function pairsFor(port: Port, recorded: AddressPair[], wanted: AddressPair[]): AddressPair[] | undefined {
  const present = port.allowed_address_pairs.map((pair) => ({
    ipAddress: pair.ip_address,
    macAddress: pair.mac_address,
  }));
  const keys = (pairs: AddressPair[]) => pairs.map((pair) => keyOn(port, pair));
  const others = present.filter((pair) => !keys(recorded).includes(keyOn(port, pair)));
  const pairs = uniqueOn(port, [...others, ...wanted]);
  return keys(pairs).sort().join() === keys(present).sort().join() ? undefined : pairs;
}

function keyOn(port: Port, pair: AddressPair): string {
  return `${normalCidr(pair.ipAddress)} ${(pairBody(pair).mac_address ?? port.mac_address).toLowerCase()}`;
}

function uniqueOn(port: Port, pairs: AddressPair[]): AddressPair[] {
  return [...new Map(pairs.map((pair) => [keyOn(port, pair), pair])).values()];
}

function recordPairs(status: ServerStatus, { name }: Port, pairs: AddressPair[]): void {
  const allowedAddressPairs = pairs.length > 0 ? pairs : undefined;
  const ports = status.resolved?.ports?.map((port) => (port.name === name ? { ...port, allowedAddressPairs } : port));
  status.resolved = { ...status.resolved, ports };
}

/** The address that the guest takes as its own. It is recorded, so that we can tell if somebody changes it. */
function mainAddressOf({ fixed_ips }: Port) {
  const main = fixed_ips.find(({ ip_address }) => familyOf(ip_address) === 4) ?? fixed_ips[0];
  return main && [{ subnet: main.subnet_id, ipAddress: main.ip_address }];
}

/** `resolved.ports` and `resources` for a status. Pairs that are already recorded stay until they have been synced. */
export function describePorts(
  serverSpec: ServerSpec,
  ports: (Port | undefined)[],
  { resolved }: ServerStatus,
): Pick<MachineStatus, 'resolved' | 'resources'> {
  const specs = portSpecsOf(serverSpec.spec);
  const described = ports.flatMap((port, index) => {
    if (!port) return [];
    const pairs =
      port.port_security_enabled === false ? [] : addressPairsOf(serverSpec, specs[index] ?? {}, port.network_id);
    const first = {
      name: port.name,
      networkID: port.network_id,
      allowedAddressPairs: pairs.length > 0 ? pairs : undefined,
    };
    const recorded = resolved?.ports?.find(({ name }) => name === port.name);
    const fixedIPs = recorded?.fixedIPs?.some(({ ipAddress }) => ipAddress) ? recorded.fixedIPs : mainAddressOf(port);
    return { ...(recorded ?? first), networkID: port.network_id, fixedIPs };
  });
  return {
    resolved: { ...resolved, ports: described },
    resources: { ports: ports.flatMap((port) => (port ? { id: port.id } : [])) },
  };
}
