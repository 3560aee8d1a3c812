// Finds the network of each port of a machine, and applies the rules for ports to it.
import type { Path } from '../../../api/json.js';
import { familyOf } from '../../../cloud/ip.js';
import { unlessUnanswered } from '../../../cloud/lookup/failures.js';
import type { Resolved } from '../../../controllers/resources/server/resolve.js';
import { portSpecsOf } from '../../../controllers/resources/server/spec.js';
import { report, within, type Located } from '../admission.js';
import { isAddress } from '../ip-ranges.js';
import type { ClusterPlan, Group } from '../plan.js';
import type { Context } from '../references.js';
import { isMac } from '../values/machine.js';
import type { AddressUse } from './addresses.js';
import { FUTURE_NETWORK, isCreatedByCluster } from './future-resources.js';
import { networkOfCluster, type KnownNetwork } from './networks.js';
import { bindingProblems, extensionProblems, networkProblems, pairProblems, portBody, type PortBody } from './ports.js';

/** Whether the machines have one port, on the cluster's network. */
export function hasDefaultPort({ machine }: Group): boolean {
  return machine.isKnown('ports') && !machine.spec.ports?.length;
}

/** Gives the addresses that the ports take. */
export async function checkPorts(group: Group, cluster: ClusterPlan, requests: Resolved['ports'], context: Context) {
  const { project, findings, readNetwork } = context;
  const { machine } = group;
  const extensions = await unlessUnanswered(project.references.extensions());
  const ofCluster = await networkOfCluster(cluster, context);
  const uses: AddressUse[] = [];
  for (const [index, { body: request, resolver }] of requests.entries()) {
    const port = within(machine, ['ports', index], portSpecsOf(machine.spec)[index] ?? {});
    const body = portBody.parse(request);
    if (extensions) report(findings, port, extensionProblems(request, port.spec, extensions));
    report(findings, port, bindingProblems(body));

    const references = [['network'], ...(port.spec.fixedIPs ?? []).map((_, item) => ['fixedIPs', item, 'subnet'])];
    const isManaged = references.some((path) => isCreatedByCluster(cluster, port.spec, path));
    const hasFailed = resolver.failures.some(({ path }) => path[2] === 'network' || path[2] === 'fixedIPs');
    if (!references.every((path) => port.isKnown(...path)) || (hasFailed && !isManaged)) continue;
    const isClusters = isManaged || [FUTURE_NETWORK, ofCluster?.id].includes(body.network_id);
    const network = isClusters ? ofCluster : await readNetwork(body.network_id);
    if (!network) continue;
    report(findings, port, [...pairProblems(body), ...networkProblems(body, network, isClusters)]);
    uses.push(...addressUses(group, port, body, network));
  }
  return uses;
}

function addressUses(group: Group, port: Located<unknown>, body: PortBody, network: KnownNetwork): AddressUse[] {
  const common = { network, count: group.replicas, surge: group.surge };
  const named = (kind: 'IP address' | 'MAC address', value: string, ...path: Path): AddressUse[] =>
    port.isKnown(...path) ? [{ ...common, named: { kind, value }, where: port.at(...path) }] : [];
  const picked = { ...common, where: group.where };
  const isIPv4 = (id: string) => network.subnets?.some((subnet) => subnet.id === id && familyOf(subnet.cidr) === 4);
  return [
    ...(body.mac_address && isMac(body.mac_address) ? named('MAC address', body.mac_address, 'macAddress') : []),
    ...(body.fixed_ips.length === 0 ? [picked] : []),
    ...body.fixed_ips.flatMap(({ subnet_id, ip_address: address }, item) => {
      if (address) return isAddress(address) ? named('IP address', address, 'fixedIPs', item, 'ipAddress') : [];
      return subnet_id && isIPv4(subnet_id) ? [picked] : [];
    }),
  ];
}
