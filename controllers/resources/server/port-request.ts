// Turns a port's spec into the body that creates it, looking up what it refers to.
import type { PortSpec, SecurityGroupRef, SubnetRef } from '../../../api/index.js';
import { isSameAddress } from '../../../cloud/ip.js';
import type { DescribedBody } from '../../../cloud/kinds/kinds.js';
import { userErrorOf, unlessForbidden, unlessUnanswered } from '../../../cloud/lookup/failures.js';
import { portName } from '../../../cloud/names.js';
import { UserError } from '../../../cloud/user-error.js';
import type { Project } from '../../../cloud/project.js';
import type { References } from '../../../cloud/lookup/references.js';
import type { Resolver } from '../../../cloud/lookup/resolver.js';
import { canonicalUuid } from '../../../cloud/uuid.js';
import type { Subnet } from '../../../openstack/neutron.js';
import { defaultFixedIps } from './default-subnets.js';
import { hasTrunk, portSpecsOf, type ServerPlace, type ServerSpec } from './spec.js';

export type AddressPair = NonNullable<PortSpec['allowedAddressPairs']>[number];

/** Where a cluster's status has the managed security group of each role. */
export const GROUP_OF = {
  controlplane: 'controlPlaneSecurityGroup',
  worker: 'workerSecurityGroup',
  bastion: 'bastionSecurityGroup',
} as const;

/** `resolver` is for this port alone, and stands at the top of the machine's spec. */
export async function portRequest(
  resolver: Resolver,
  project: Project,
  serverSpec: ServerSpec,
  port: PortSpec,
  index: number,
): Promise<{ body: DescribedBody; resolver: Resolver }> {
  const ofPort = resolver.at('ports', index);
  if (hasTrunk(serverSpec.spec, port))
    await (port.trunk ? ofPort : resolver).at('trunk').required(requireExtension(project, 'trunk', 'trunk'));
  const portSecurity = await ofPort
    .at('enablePortSecurity')
    .required(portSecurityField(project, port.enablePortSecurity));
  const { networkId, fixedIps: named } = await networkOf(ofPort, project, serverSpec, port);
  const fixedIps: object[] =
    named.length > 0 || port.network ? named : await defaultFixedIps(resolver, project, serverSpec);
  const secured = port.enablePortSecurity ?? (await isSecuredByDefault(project, serverSpec.cluster, networkId));
  const groups = secured ? await securityGroupsOf(resolver, project, serverSpec, port, index) : [];
  const pairs = secured ? addressPairsOf(serverSpec, port, networkId) : [];
  const body = {
    ...Object.fromEntries(port.valueSpecs?.map(({ key, value }) => [key, value]) ?? []),
    ...withoutUndefined({
      name: portName(serverSpec.name, index, port.nameSuffix),
      description: port.description ?? serverSpec.names.portDescription,
      network_id: networkId,
      fixed_ips: unlessEmpty(fixedIps),
      security_groups: unlessEmpty(groups),
      allowed_address_pairs: unlessEmpty(pairs.map(pairBody)),
      admin_state_up: port.adminStateUp,
      mac_address: port.macAddress,
      port_security_enabled: portSecurity,
      propagate_uplink_status: port.propagateUplinkStatus,
      'binding:host_id': port.hostID,
      'binding:vnic_type': port.vnicType,
      ...(await profileOf(project, port)),
    }),
  };
  return { body, resolver };
}

/** What to send for `enablePortSecurity`. Without the extension, every port is secured and the field is refused. */
export async function portSecurityField(project: Project, enabled: boolean | undefined): Promise<boolean | undefined> {
  if (enabled === false) await requireExtension(project, 'port-security', 'enablePortSecurity');
  return enabled && (await lacksExtension(project, 'port-security')) ? undefined : enabled;
}

async function lacksExtension({ references }: Project, alias: string): Promise<boolean> {
  return (await unlessForbidden(references.extensions()))?.has(alias) === false;
}

async function requireExtension(project: Project, alias: string, field: string): Promise<void> {
  if (!(await lacksExtension(project, alias))) return;
  throw new UserError(
    'NotSupported',
    `${field} needs Neutron's ${alias} extension, which this cloud lacks; remove the field`,
  );
}

/** Whether a port is to have the cluster's managed security group, which its status does not name yet. */
export function lacksManagedGroup({ spec, role, cluster }: ServerSpec): boolean {
  if (!cluster.spec.managedSecurityGroups || cluster.status[GROUP_OF[role]]) return false;
  return portSpecsOf(spec).some((port) => port.enablePortSecurity !== false && !port.securityGroups?.length);
}

/** The spec's, and on a control plane port the cluster's reserved address. */
export function addressPairsOf(
  { role, cluster: { status } }: ServerSpec,
  port: PortSpec,
  networkId: string,
): AddressPair[] {
  const own = port.allowedAddressPairs ?? [];
  const vip = role === 'controlplane' && networkId === status.network?.id ? status.apiServerVIP?.ip : undefined;
  return vip && !own.some(({ ipAddress }) => isSameAddress(ipAddress, vip)) ? [...own, { ipAddress: vip }] : own;
}

export function pairBody({ ipAddress, macAddress }: AddressPair) {
  return { ip_address: ipAddress, mac_address: macAddress === '' ? undefined : macAddress };
}

export async function networkOf(resolver: Resolver, { references }: Project, { cluster }: ServerPlace, port: PortSpec) {
  const ofCluster = cluster.status.network?.id;
  let networkId = port.network && (await resolver.at('network').unconfirmedId(port.network, references.network));
  const fixedIps = [];
  for (const [index, { subnet: ref, ipAddress }] of (port.fixedIPs ?? []).entries()) {
    const find = async (wanted: SubnetRef) => {
      const subnet = await findPortSubnet(references, wanted, { named: networkId, ofCluster });
      networkId ??= subnet.network_id;
      return subnet;
    };
    const subnetId = ref && (await resolver.at('fixedIPs', index, 'subnet').unconfirmedId(ref, find));
    fixedIps.push({ subnet_id: subnetId, ip_address: ipAddress });
  }
  networkId ??= ofCluster;
  if (!networkId) {
    const error = new UserError('InvalidSpec', "the cluster's status has no network; name one in ports[].network");
    resolver.add({ severity: 'error', error });
    return { networkId: '', fixedIps };
  }
  return { networkId, fixedIps };
}

/** With no network named, the cluster's own subnet wins over a namesake elsewhere. */
async function findPortSubnet(
  references: References,
  ref: SubnetRef,
  networks: { named: string | undefined; ofCluster: string | undefined },
): Promise<Subnet> {
  try {
    return await references.subnet(ref, networks.named ?? networks.ofCluster);
  } catch (error) {
    if (networks.named || !(error instanceof UserError)) throw error;
    return references.subnet(ref);
  }
}

/** A network that we cannot see is taken to have port security, as nearly all do. */
export async function isSecuredByDefault(
  { references }: Project,
  { spec, status }: ServerSpec['cluster'],
  networkId: string,
): Promise<boolean> {
  if (networkId === status.network?.id && spec.managedSubnets?.length)
    return spec.managedNetwork?.enablePortSecurity !== false;
  const network = unlessUnanswered(references.network({ id: networkId }));
  return (await userErrorOf(network)) !== undefined || (await network)?.port_security_enabled !== false;
}

/** The cluster's group for this server. A port that names groups of its own does not get it. */
export function managedGroupOf({ region }: Project, { role, cluster }: ServerPlace, port: PortSpec) {
  const isSameRegion = (cluster.status.ownership?.region ?? region) === region;
  const isWanted = isSameRegion && cluster.spec.managedSecurityGroups && !port.securityGroups?.length;
  return isWanted ? cluster.status[GROUP_OF[role]] : undefined;
}

async function securityGroupsOf(
  resolver: Resolver,
  project: Project,
  serverSpec: ServerSpec,
  port: PortSpec,
  index: number,
): Promise<string[]> {
  const { references } = project;
  const managed = managedGroupOf(project, serverSpec, port)?.id;
  const base = port.securityGroups?.length
    ? await groupIdsOf(resolver.at('ports', index), references, port.securityGroups)
    : managed
      ? [managed]
      : [];
  return [...new Set([...base, ...(await groupIdsOf(resolver, references, serverSpec.spec.securityGroups))])];
}

/** `parent` stands at what has these references as its `securityGroups`. */
export async function groupIdsOf(parent: Resolver, references: References, refs: SecurityGroupRef[] = []) {
  const matching = async (field: Resolver, ref: SecurityGroupRef) => {
    if (!ref.id) return (await field.required(references.securityGroups(ref)))?.map(({ id }) => id) ?? [];
    await field.unconfirmed(references.securityGroups(ref), canonicalUuid(ref.id));
    return [canonicalUuid(ref.id)];
  };
  return (await Promise.all(refs.map((ref, position) => matching(parent.at('securityGroups', position), ref)))).flat();
}

async function profileOf({ references }: Project, { profile }: PortSpec) {
  const asField = profile?.trustedVF && (await unlessForbidden(references.extensions()))?.has('port-trusted-vif');
  const binding = withoutUndefined({
    capabilities: profile?.ovsHWOffload ? ['switchdev'] : undefined,
    trusted: profile?.trustedVF && !asField ? true : undefined,
  });
  return {
    'binding:profile': Object.keys(binding).length > 0 ? binding : undefined,
    trusted: asField ? true : undefined,
  };
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

function withoutUndefined(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''));
}
