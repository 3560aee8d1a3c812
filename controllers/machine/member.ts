// A control plane machine's member in one pool of the API's load balancer.
import type { PoolWithParts } from '../../cloud/cache/load-balancer-parts.js';
import { familyOf, isSameAddress } from '../../cloud/ip.js';
import { UserError } from '../../cloud/user-error.js';
import type { Collection } from '../../openstack/collection.js';
import type { LoadBalancer, Member } from '../../openstack/octavia.js';
import { needsAction, type Result } from '../framework/result.js';
import {
  awaitingBalancer,
  deletePartInError,
  isInService,
  whyOutOfService,
  type EditBalancer,
} from '../resources/load-balancer.js';
import { mainPort, portsInUse } from '../resources/server/ports.js';
import { INGRESS } from './ingress.js';
import type { MachineScope } from './scope.js';

interface PoolAccess {
  balancer: LoadBalancer;
  edit: EditBalancer;
  port: number;
  pool: PoolWithParts;
  members: Collection<Member>;
}

export async function joinPool(scope: MachineScope, access: PoolAccess): Promise<Result | undefined> {
  const { context, serverSpec, call, recordCorrection } = scope;
  const { balancer, edit, port, pool, members } = access;
  const name = serverSpec.names.member(port, serverSpec.name);
  const member = pool.members.find((each) => each.name === name);
  const active = `member ${name} to be ACTIVE`;
  // A member that is out of service must not keep a moved machine from being provisioned again.
  const unlessOutOfService = (found: Member) =>
    context.provisioned && !isInService(found)
      ? needsAction('ResourceDisabled', `member ${found.name} ${whyOutOfService(found, pool.id)}`)
      : undefined;

  if (member?.provisioning_status === 'ERROR')
    return edit(active, () => deletePartInError(scope, members, 'member', member));
  if (member && member.provisioning_status !== 'ACTIVE')
    return awaitingBalancer(`${active}; it is ${member.provisioning_status}`);
  if (member && (await hasAddress(scope, member.address))) return unlessOutOfService(member);

  const wanted = await memberAddress(scope, balancer);
  // Octavia takes each address once in a pool, and ours may have been an earlier machine's.
  const stale =
    member ?? pool.members.find((each) => each.protocol_port === port && isSameAddress(each.address, wanted.address));
  if (!stale) {
    return edit(active, async () => {
      await members.create({ name, protocol_port: port, ...wanted }, call);
      recordCorrection(INGRESS, `Load balancer ${balancer.id} had no member ${name}; created it`);
    });
  }
  // Somebody has added this machine under a name of their own.
  if (!stale.name.startsWith(serverSpec.names.member(port, ''))) return unlessOutOfService(stale);
  return edit(`member ${stale.name} to be replaced`, async () => {
    await members.remove(stale.id, call);
    context.event('Deleted', `Deleted member ${stale.name} at ${stale.address}, to make way for this machine's`);
  });
}

/** Any of the server's will do, since CAPO may have chosen another than we would. */
async function hasAddress(scope: MachineScope, address: string): Promise<boolean> {
  const ports = await portsInUse(scope);
  const own = [
    ...ports.flatMap((port) => port?.fixed_ips.map(({ ip_address }) => ip_address) ?? []),
    ...(scope.context.status.addresses?.map((each) => each.address) ?? []),
  ];
  return own.some((each) => isSameAddress(each, address));
}

async function memberAddress(scope: MachineScope, balancer: LoadBalancer) {
  const { serverSpec, project } = scope;
  const { primarySubnet } = serverSpec.cluster.spec;
  const port = mainPort(await portsInUse(scope), serverSpec);
  const addresses = port?.fixed_ips ?? [];
  const primary =
    primarySubnet && (await project.references.subnet(primarySubnet, serverSpec.cluster.status.network?.id));
  const chosen =
    addresses.find(({ subnet_id }) => subnet_id === primary?.id) ??
    addresses.find(({ subnet_id }) => subnet_id === balancer.vip_subnet_id) ??
    addresses.find(({ ip_address }) => familyOf(ip_address) === familyOf(balancer.vip_address)) ??
    addresses[0];
  if (!chosen)
    throw new UserError(
      'LoadBalancerMemberError',
      `server ${serverSpec.name} has no fixed IP for the load balancer to reach; use a template whose ports have one`,
    );
  return {
    address: chosen.ip_address,
    // Without one, Octavia looks for the member in the VIP's subnet.
    subnet_id: chosen.subnet_id === balancer.vip_subnet_id ? undefined : chosen.subnet_id,
  };
}
