import { GROUP } from '../../api/resources.js';
import { familyOf } from '../../cloud/ip.js';
import { parseMark } from '../../cloud/ownership/mark.js';
import { UserError } from '../../cloud/user-error.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { hasAnnotation } from '../kubernetes/metadata.js';
import type { Scope } from '../framework/context.js';

const RETAIN_ANNOTATION = `${GROUP}/retain-floating-ips`;

export interface DesiredFloatingIp {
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
export function isAnothers({ owned }: Scope, { description }: FloatingIp): boolean {
  return (parseMark(description)?.owner ?? owned.owner) !== owned.owner;
}

export async function ensureFloatingIp(scope: Scope, desired: DesiredFloatingIp): Promise<FloatingIp> {
  const { resources, project, call } = scope;
  const { slot, networkId, description } = desired;
  const named = desired.named === '' ? undefined : desired.named;
  const ours = await resources.find(project.caches.floatingIps, slot);
  if (ours && !named) return ours;
  if (ours && !(await releaseIfNamed(scope, slot, named))) await dropFloatingIp(scope, slot);

  const address = named ?? desired.expected;
  const existing = address === undefined ? undefined : await findAddress(scope, address);
  if (existing && isAnothers(scope, existing)) {
    throw new UserError(
      'NotOurs',
      `floating IP ${existing.floating_ip_address} belongs to another cluster or pool; name another address, or none`,
    );
  }
  if (existing) return existing;
  if (!networkId) {
    throw new UserError(
      'FloatingIPError',
      'a floating IP needs an external network, and the cloud has none; turn the floating IP off',
    );
  }
  const body = { floating_network_id: networkId, floating_ip_address: address, description };
  return named
    ? project.api.neutron.floatingIps.create(body, call)
    : resources.create(project.caches.floatingIps, slot, body);
}

/** An address of ours becomes the user's as soon as the spec names it, since the spec may name another later. */
export async function releaseIfNamed({ resources, project }: Scope, slot: string, named?: string): Promise<boolean> {
  const ours = named ? await resources.find(project.caches.floatingIps, slot) : undefined;
  if (!ours || ours.floating_ip_address !== named) return false;
  await resources.release(project.caches.floatingIps, slot, ours);
  return true;
}

/** Points the address at the first of these ports that its network can reach. It is taken from no port but those in `from`. */
export async function attach(
  scope: Scope,
  address: FloatingIp,
  portIds: string[],
  from: string[] = [],
): Promise<FloatingIp> {
  const { floating_ip_address: ip, port_id: holder } = address;
  if (portIds.includes(holder)) return address;
  if (holder && !from.includes(holder)) {
    throw new UserError(
      'FloatingIPError',
      `floating IP ${ip} is in use by port ${holder}; detach it, or use another address`,
    );
  }
  for (const port_id of portIds) {
    const attached = await associate(scope, address, { port_id });
    if (!attached) continue;
    if (scope.owned.hasId(address.id)) scope.project.caches.floatingIps.put(attached);
    return attached;
  }
  throw new UserError(
    'FloatingIPError',
    `floating IP ${ip} cannot be attached, because no router joins an IPv4 subnet of the port to external network ${address.floating_network_id}; add a router with that gateway and an interface on the subnet`,
  );
}

/** Undefined if the port has no IPv4 address that the floating IP's network can reach. */
async function associate(
  scope: Scope,
  address: FloatingIp,
  target: { port_id: string; fixed_ip_address?: string },
): Promise<FloatingIp | undefined> {
  const { floatingIps, ports } = scope.project.api.neutron;
  try {
    return await floatingIps.update(address.id, target, scope.call);
  } catch (error) {
    if (!(error instanceof OpenStackError)) throw error;
    if (error.type === 'ExternalGatewayForFloatingIPNotFound') return undefined;
    if (error.kind !== 'invalid' || target.fixed_ip_address) throw error;
    // Neutron picks the port's IPv4 address only where it has exactly one.
    const port = await ports.get(target.port_id, scope.call);
    const choices = port?.fixed_ips.filter(({ ip_address }) => familyOf(ip_address) === 4);
    if (!choices || choices.length === 1) throw error;
    for (const { ip_address } of choices) {
      const attached = await associate(scope, address, { ...target, fixed_ip_address: ip_address });
      if (attached) return attached;
    }
    return undefined;
  }
}

/** Releases our address in a slot, unless the spec has come to name it or the user has asked to retain it. */
export async function dropFloatingIp(scope: Scope, slot: string, named?: string): Promise<undefined> {
  const { resources, project, context } = scope;
  const { floatingIps } = project.caches;
  const ours = await resources.find(floatingIps, slot);
  const retain =
    hasAnnotation(context.object, RETAIN_ANNOTATION) &&
    context.object.metadata.annotations?.[RETAIN_ANNOTATION] !== 'false';
  if (ours && (retain || ours.floating_ip_address === named)) {
    // Neutron does not let go of a router that an attached address depends on.
    if (ours.port_id) await project.api.neutron.floatingIps.update(ours.id, { port_id: null }, scope.call);
    await resources.release(floatingIps, slot, ours);
  }
  try {
    await resources.deleteAndForget(floatingIps, (each) => each === slot);
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'forbidden') throw error;
    throw new UserError(
      'Forbidden',
      `the cloud's policy forbids deleting floating IP ${ours?.floating_ip_address ?? ''}; to leave it behind, annotate this object with ${RETAIN_ANNOTATION}=true`,
    );
  }
}
