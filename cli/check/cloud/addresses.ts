// Whether the ports of a project's clusters can all have their addresses.
import { groupBy, maxBy } from 'es-toolkit/array';
import { sum, sumBy } from 'es-toolkit/math';
import { describe } from '../../../cloud/blockers.js';
import { familyOf, normalCidr } from '../../../cloud/ip.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { call } from '../../shared/session.js';
import type { Where } from '../findings.js';
import type { ClusterPlan } from '../plan.js';
import type { Context } from '../references.js';
import type { KnownNetwork } from './networks.js';
import { ownPortTest } from './own-ports.js';

/** An address that `count` ports take at rest, and `surge` more during a rollout. */
export interface AddressUse {
  network: KnownNetwork;
  /** The address that the spec names. Without it, Neutron picks an IPv4 address from the network's pools. */
  named?: { kind: 'IP address' | 'MAC address'; value: string };
  count: number;
  surge: number;
  where: Where;
}

export async function checkAddresses(context: Context, clusters: ClusterPlan[], all: AddressUse[]): Promise<void> {
  const wanted = all.filter(({ count }) => count > 0);
  for (const uses of Object.values(groupBy(wanted, ({ network }) => network.key))) {
    const picked = uses.filter(({ named }) => !named);
    checkRoom(context, picked);
    const seen = new Map<string, Where>();
    for (const use of uses) {
      if (!use.named) continue;
      const key = use.named.kind === 'IP address' ? normalCidr(use.named.value) : use.named.value.toLowerCase();
      checkOneUser(context, use, use.named, seen.get(key));
      if (seen.has(key)) continue;
      seen.set(key, use.where);
      await checkFree(context, clusters, use, use.named);
    }
  }
}

type Named = NonNullable<AddressUse['named']>;

function checkOneUser({ findings }: Context, use: AddressUse, { kind, value }: Named, other: Where | undefined): void {
  const { count, surge, where } = use;
  const subject = `${kind} ${value} can be on only one port`;
  if (other) {
    const isSameField = other.field === where.field && other.object === where.object;
    const holder = isSameField ? 'another group of machines with this template' : [other.object, other.field].join(' ');
    findings.error(where, `${subject}, and ${holder} asks for it too; give each an address of its own`);
  } else if (count > 1) {
    findings.error(where, `${subject}, but ${count} machines ask for it; remove it, or give each machine its own spec`);
  } else if (surge > 0) {
    findings.warning(
      where,
      `${subject}, so a rollout's new machine could not have it; remove it, or set maxSurge to 0`,
    );
  }
}

/** On another project's network, only this project's ports can be seen. */
async function checkFree(context: Context, clusters: ClusterPlan[], use: AddressUse, { kind, value }: Named) {
  const { project, findings } = context;
  if (!use.network.id) return;
  const filter = kind === 'IP address' ? { fixed_ips: `ip_address=${value}` } : { mac_address: value.toLowerCase() };
  const query = { network_id: use.network.id, ...filter };
  const [holder] = (await unlessForbidden(project.api.neutron.ports.list(query, call))) ?? [];
  if (!holder || (await ownPortTest(project, clusters))(holder)) return;
  const message = `${kind} ${value} on ${use.network.title} is taken by ${describe('port', holder)}`;
  findings.error(use.where, `${message}; choose another, or delete that port`);
}

/** Other ports on the network are not counted, so a network that passes may still be full. */
function checkRoom({ findings }: Context, uses: AddressUse[]): void {
  const largest = maxBy(uses, ({ count }) => count);
  const subnets = largest?.network.subnets?.filter(({ cidr }) => familyOf(cidr) === 4);
  if (!largest || !subnets?.length) return;
  const room = sum(subnets.flatMap(({ pools }) => pools.map(({ first, last }) => Number(last - first) + 1)));
  const [needed, surge] = [sumBy(uses, (use) => use.count), sumBy(uses, (use) => use.surge)];
  if (needed + surge < room) return;
  const rollout = surge > 0 ? `, and ${surge} more for a rollout` : '';
  const message = `${largest.network.title} has ${room} IPv4 addresses to hand out, and ports need ${needed}${rollout}`;
  const advice = 'use a larger subnet or allocation pool, or fewer machines';
  // On a network with IPv6 as well, the cluster may keep its ports to that.
  const severity = subnets.length === largest.network.subnets?.length ? 'error' : 'warning';
  if (needed + surge > room) findings[severity](largest.where, `${message}; ${advice}`);
  else findings.warning(largest.where, `${message}, which leaves none for DHCP or metadata; ${advice}`);
}
