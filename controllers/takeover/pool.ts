import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { withMark } from '../../cloud/ownership/mark.js';
import { poolDescription, poolTag } from '../../cloud/names.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import type { IPAddress } from '../kubernetes/other-kinds.js';
import type { AdoptionPlan } from './adoption-plan.js';

/** `pools` and `addresses` are those of every namespace: pools of one name describe their floating IPs alike. */
export async function planPool(
  plan: AdoptionPlan,
  pool: OpenStackFloatingIPPool,
  pools: OpenStackFloatingIPPool[],
  addresses: IPAddress[],
): Promise<void> {
  const { name, uid } = pool.metadata;
  const { floatingIps } = plan.project.caches;
  const stockOf = ({ metadata, status }: OpenStackFloatingIPPool) => [
    ...(status?.claimedIPs ?? []),
    ...(status?.availableIPs ?? []),
    ...addresses
      .filter((each) => each.metadata.namespace === metadata.namespace && each.spec.poolRef.name === metadata.name)
      .map(({ spec }) => spec.address),
  ];
  const stock = new Set(stockOf(pool));
  const notOurs = new Set([
    ...(pool.spec.preAllocatedFloatingIPs ?? []),
    ...pools
      .filter(({ metadata }) => metadata.name === name && metadata.uid !== uid)
      .flatMap(stockOf)
      .filter((each) => !stock.has(each)),
  ]);
  const all = (await floatingIps.kind.list(plan.call)).filter(
    (each) => !notOurs.has(each.floating_ip_address) && !plan.isOthers(floatingIps, each),
  );
  const inStock = ({ floating_ip_address }: FloatingIp) => stock.has(floating_ip_address);
  const isCapos = ({ description }: FloatingIp) => withMark(description, undefined) === poolDescription(name);

  for (const address of all.filter((each) => !isCapos(each) && (inStock(each) || each.tags.includes(poolTag(name))))) {
    plan.addFinding(
      'left',
      floatingIps,
      address,
      'CAPO did not allocate it; to keep it in the pool, add it to preAllocatedFloatingIPs',
    );
  }
  const unrecorded = all.filter((each) => isCapos(each) && !inStock(each) && !each.port_id);
  const ours = [
    ...all.filter((each) => isCapos(each) && inStock(each)),
    ...plan.plausible(floatingIps, unrecorded, pool),
  ];

  const taken = new Set(all.map((address) => plan.slotOf(floatingIps, address)));
  let index = 0;
  for (const address of ours) {
    while (taken.has(`floatingip.${index}`)) index++;
    plan.adopt(floatingIps, `floatingip.${index++}`, address);
  }
}
