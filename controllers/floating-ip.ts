import { GROUP } from '../api/resources.js';
import { parseMark } from '../cloud/mark.js';
import { Problem } from '../cloud/problem.js';
import { OpenStackError } from '../openstack/errors.js';
import type { FloatingIp } from '../openstack/neutron.js';
import { hasAnnotation } from './metadata.js';
import type { Scope } from './reconcile/pass.js';

const RETAIN_ANNOTATION = `${GROUP}/retain-floating-ips`;

export interface AddressWish {
  slot: string;
  networkId: string | undefined;
  description: string;
  /** An address that the spec names is the user's: made if need be, but never marked and never released. */
  named?: string | undefined;
  /** The address that others already rely on. */
  expected?: string | undefined;
}

export async function findAddress({ project, call }: Scope, address: string): Promise<FloatingIp | undefined> {
  const query = { floating_ip_address: address, project_id: project.id };
  return (await project.api.neutron.floatingIps.list(query, call))[0];
}

/** A copy of a cluster's YAML names the original's address. */
export function isAnothers({ ledger }: Scope, { description }: FloatingIp): boolean {
  return (parseMark(description)?.owner ?? ledger.owner) !== ledger.owner;
}

export async function ensureFloatingIp(scope: Scope, wish: AddressWish): Promise<FloatingIp> {
  const { engine, project, call } = scope;
  const { slot, networkId, description } = wish;
  const named = wish.named === '' ? undefined : wish.named;
  const ours = await engine.find(project.inventories.floatingIps, slot);
  if (ours && (!named || named === ours.floating_ip_address)) return ours;
  if (ours) await dropFloatingIp(scope, slot);

  const address = named ?? wish.expected;
  const existing = address === undefined ? undefined : await findAddress(scope, address);
  if (existing && isAnothers(scope, existing)) {
    throw new Problem(
      'NotOurs',
      `floating IP ${existing.floating_ip_address} belongs to another cluster or pool; name another address, or none`,
    );
  }
  if (existing) return existing;
  if (!networkId) {
    throw new Problem(
      'FloatingIPError',
      'a floating IP needs an external network, and the cloud has none; turn the floating IP off',
    );
  }
  const body = { floating_network_id: networkId, floating_ip_address: address, description };
  return named
    ? project.api.neutron.floatingIps.create(body, call)
    : engine.create(project.inventories.floatingIps, slot, body);
}

/** Points the address at the first of these ports that its network can reach. It is taken from no port but those in `from`. */
export async function attach(
  { project, call, ledger }: Scope,
  address: FloatingIp,
  portIds: string[],
  from: string[] = [],
): Promise<FloatingIp> {
  const { floating_ip_address: ip, port_id: holder } = address;
  if (portIds.includes(holder)) return address;
  if (holder && !from.includes(holder)) {
    throw new Problem(
      'FloatingIPError',
      `floating IP ${ip} is in use by port ${holder}; detach it, or use another address`,
    );
  }
  for (const port_id of portIds) {
    try {
      const attached = await project.api.neutron.floatingIps.update(address.id, { port_id }, call);
      if (ledger.slots().some(([, id]) => id === address.id)) project.inventories.floatingIps.put(attached);
      return attached;
    } catch (error) {
      if (!(error instanceof OpenStackError) || error.type !== 'ExternalGatewayForFloatingIPNotFound') throw error;
    }
  }
  throw new Problem(
    'FloatingIPError',
    `floating IP ${ip} cannot be attached, because no router joins the port's subnet to external network ${address.floating_network_id}; add a router with that gateway and an interface on the subnet`,
  );
}

/** Releases our address in a slot, unless the spec has come to name it or the user has asked to retain it. */
export async function dropFloatingIp(scope: Scope, slot: string, named?: string): Promise<undefined> {
  const { engine, project, pass } = scope;
  const { floatingIps } = project.inventories;
  const ours = await engine.find(floatingIps, slot);
  const retain =
    hasAnnotation(pass.object, RETAIN_ANNOTATION) && pass.object.metadata.annotations?.[RETAIN_ANNOTATION] !== 'false';
  if (ours && (retain || ours.floating_ip_address === named)) {
    // Neutron does not let go of a router that an attached address depends on.
    if (ours.port_id) await project.api.neutron.floatingIps.update(ours.id, { port_id: null }, scope.call);
    await engine.release(floatingIps, slot, ours);
  }
  try {
    await engine.prune(floatingIps, (each) => each === slot);
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'forbidden') throw error;
    throw new Problem(
      'Forbidden',
      `the cloud's policy forbids deleting floating IP ${ours?.floating_ip_address ?? ''}; to leave it behind, annotate this object with ${RETAIN_ANNOTATION}=true`,
    );
  }
}
