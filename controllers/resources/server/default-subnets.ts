// Which subnets a port gets if it names neither a network nor an address.
import type { Resolver } from '../../../cloud/lookup/resolver.js';
import type { Project } from '../../../cloud/project.js';
import { few, UserError } from '../../../cloud/user-error.js';
import { zoneNameOf, type ServerSpec } from './spec.js';

/** With none, Neutron chooses. `resolver` stands at the top of the machine's spec. */
export async function defaultFixedIps(resolver: Resolver, project: Project, serverSpec: ServerSpec) {
  const { spec, status } = serverSpec.cluster;
  const zone = spec.failureDomainSubnets?.length ? zoneNameOf(serverSpec) : undefined;
  let subnets: ({ id: string } | undefined)[];
  if (zone) subnets = [await resolver.at('failureDomain').required(subnetOfZone(project, serverSpec, zone))];
  else if (spec.primarySubnet) subnets = [await project.references.subnet(spec.primarySubnet, status.network?.id)];
  else subnets = status.network?.subnets?.slice(0, spec.subnets?.length ?? 0) ?? [];
  return subnets.flatMap((subnet) => (subnet ? { subnet_id: subnet.id } : []));
}

async function subnetOfZone({ references }: Project, { cluster: { spec, status } }: ServerSpec, zone: string) {
  const { failureDomainSubnets: all = [] } = spec;
  const ref = all.find(({ failureDomain }) => failureDomain === zone)?.subnet;
  if (!ref) {
    const listed = few(all.map(({ failureDomain }) => failureDomain));
    throw new UserError(
      'InvalidSpec',
      `zone ${zone} has no subnet in the OpenStackCluster's failureDomainSubnets, which lists ${listed}; add one, or use a listed zone`,
    );
  }
  const found = status.network?.subnets?.find(({ failureDomain }) => failureDomain === zone);
  return found ?? references.subnet(ref, status.network?.id);
}
