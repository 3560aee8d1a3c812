import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { withMark } from '../../cloud/ownership/mark.js';
import { poolDescription, poolTag } from '../../cloud/names.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import type { Informers } from '../kubernetes/informers.js';
import type { AdoptionPlan } from './adoption-plan.js';

export async function planPool(plan: AdoptionPlan, pool: OpenStackFloatingIPPool, informers: Informers): Promise<void> {
  // Those of every namespace, since pools of one name describe their floating IPs alike.
  const pools = [...informers.pools.all()];
  const addresses = [...informers.addresses.all()];
  const { name, uid } = pool.metadata;
  const { floatingIps } = plan.project.caches;
  const addressesOf = ({ metadata, status }: OpenStackFloatingIPPool) => [
    ...(status?.claimedIPs ?? []),
    ...(status?.availableIPs ?? []),
    ...addresses
      .filter((each) => each.metadata.namespace === metadata.namespace && each.spec.poolRef.name === metadata.name)
      .map(({ spec }) => spec.address),
  ];
  const listed = new Set(addressesOf(pool));
  const notOurs = new Set([
    ...(pool.spec.preAllocatedFloatingIPs ?? []),
    ...pools
      .filter(({ metadata }) => metadata.name === name && metadata.uid !== uid)
      .flatMap(addressesOf)
      .filter((each) => !listed.has(each)),
  ]);
  const all = (await floatingIps.kind.list(plan.call)).filter(
    (each) => !notOurs.has(each.floating_ip_address) && !plan.isOthers(floatingIps, each),
  );
  const isListed = ({ floating_ip_address }: FloatingIp) => listed.has(floating_ip_address);
  const isCapos = ({ description }: FloatingIp) => withMark(description, undefined) === poolDescription(name);

  for (const address of all.filter((each) => !isCapos(each) && (isListed(each) || each.tags.includes(poolTag(name))))) {
    const why = 'CAPO did not allocate it; to keep it in the pool, add it to preAllocatedFloatingIPs';
    plan.addFinding('left', floatingIps, address, why);
  }
  const unrecorded = all.filter((each) => isCapos(each) && !isListed(each) && !each.port_id);
  const ours = [
    ...all.filter((each) => isCapos(each) && isListed(each)),
    ...plan.plausible(floatingIps, unrecorded, pool),
  ];

  const taken = new Set(all.map((address) => plan.slotOf(floatingIps, address)));
  let index = 0;
  for (const address of ours) {
    while (taken.has(`floatingip.${index}`)) index++;
    plan.adopt(floatingIps, `floatingip.${index++}`, address);
  }
}
