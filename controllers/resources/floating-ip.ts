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
  /** Whether we have seen the address in use before, so that it has been deleted if it is missing now. */
  wasInUse?: boolean;
}

export async function findAddress({ project, call }: Scope, address: string): Promise<FloatingIp | undefined> {
  const query = { floating_ip_address: address, project_id: project.id };
  return (await project.api.neutron.floatingIps.list(query, call))[0];
}

/** As `findAddress`, from the cache. The object is reconciled when that floating IP changes. */
export function watchAddress(scope: Scope, address: string): Promise<FloatingIp | undefined> {
  const { project, watches, call } = scope;
  const search = async () => [(await findAddress(scope, address)) ?? []].flat();
  return watches.find(project.caches.floatingIps, (each) => each.floating_ip_address === address, search, call);
}

/** A copy of a cluster's YAML names the original's address. */
export function isAnothers({ owned }: Scope, { description }: FloatingIp): boolean {
  return (parseMark(description)?.owner ?? owned.owner) !== owned.owner;
}

export async function ensureFloatingIp(scope: Scope, desired: DesiredFloatingIp): Promise<FloatingIp> {
  const { resources, project, context, call } = scope;
  const { slot, networkId, description } = desired;
  const named = desired.named === '' ? undefined : desired.named;
  const ours = await resources.find(project.caches.floatingIps, slot);
  if (ours && !named) return ours;
  if (ours && !(await releaseIfNamed(scope, slot, named))) await dropFloatingIp(scope, slot);

  const address = named ?? desired.expected;
  const existing = address === undefined ? undefined : await watchAddress(scope, address);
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
  try {
    if (!named) return await resources.create(project.caches.floatingIps, slot, body);
    const created = await project.api.neutron.floatingIps.create(body, call);
    if (desired.wasInUse) context.event('Repaired', `Floating IP ${named} had been deleted; allocated it again`);
    project.caches.floatingIps.put(created);
    return (await scope.watches.get(project.caches.floatingIps, created.id, call)) ?? created;
  } catch (error) {
    const isRefused = error instanceof OpenStackError && ['forbidden', 'conflict', 'invalid'].includes(error.kind);
    if (!isRefused || !desired.wasInUse || !address) throw error;
    throw new UserError(
      'ResourceDeleted',
      `floating IP ${address} has been deleted, and Neutron does not let this project allocate it again; clients know that address, so ask the cloud's operator to run: openstack floating ip create --project ${project.id} --floating-ip-address ${address} ${networkId}`,
    );
  }
}

/** An address of ours becomes the user's as soon as the spec names it, since the spec may name another later. */
export async function releaseIfNamed({ resources, project }: Scope, slot: string, named?: string): Promise<boolean> {
  const ours = named ? await resources.find(project.caches.floatingIps, slot) : undefined;
  if (!ours || ours.floating_ip_address !== named) return false;
  await resources.release(project.caches.floatingIps, slot, ours);
  return true;
}

/** The floating IP as Neutron has it now. It is as it was known if it has just been created, or has just gone. */
export async function readAgain({ resources, project, call }: Scope, known: FloatingIp): Promise<FloatingIp> {
  return resources.isNew(known) ? known : ((await project.caches.floatingIps.read(known.id, call)) ?? known);
}

export function inUseElsewhere({ floating_ip_address: ip, port_id }: FloatingIp): UserError {
  return new UserError(
    'FloatingIPError',
    `floating IP ${ip} is in use by port ${port_id}; use another address, or detach it with: openstack floating ip unset --port ${ip}`,
  );
}

interface AttachOptions {
  /** The ports that it may be taken from. */
  from?: string[];
  /** Whether it has been attached to one of these ports before, so that this is a repair. */
  wasAttached?: boolean;
}

/** Points the address at the first of these ports that its network can reach. */
export async function attach(
  scope: Scope,
  known: FloatingIp,
  portIds: string[],
  { from = [], wasAttached }: AttachOptions = {},
): Promise<FloatingIp> {
  const address = portIds.includes(known.port_id) ? known : await readAgain(scope, known);
  const { floating_ip_address: ip, port_id: holder } = address;
  if (portIds.includes(holder)) {
    if (address.status !== 'ERROR') return address;
    throw new UserError(
      'ResourceInError',
      `floating IP ${ip} is in ERROR; ask the cloud's operator to look at Neutron`,
    );
  }
  if (holder && !from.includes(holder)) throw inUseElsewhere(address);
  for (const port_id of portIds) {
    const attached = await associate(scope, address, { port_id });
    if (!attached) continue;
    scope.project.caches.floatingIps.put(attached);
    if (wasAttached) scope.context.event('Repaired', `Floating IP ${ip} was detached; attached it to port ${port_id}`);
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
