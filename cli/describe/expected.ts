// Which resources of its own an object should have, going by its spec and its status.
import type { MachineSpec, OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { portName, volumeName, type ClusterNames } from '../../cloud/names.js';
import { desiredResources } from '../../controllers/cluster/desired-resources.js';
import { subnetSlot } from '../../controllers/cluster/network.js';
import { groupSlot } from '../../controllers/cluster/security-groups.js';
import { VIP_SLOT } from '../../controllers/cluster/virtual-ip.js';
import { isBeingTakenOver } from '../../controllers/kubernetes/capo.js';
import { isDeleting } from '../../controllers/kubernetes/metadata.js';
import { serverIdOf } from '../../controllers/machine/provider-id.js';
import { BALANCER_SLOT } from '../../controllers/resources/load-balancer.js';
import { GROUP_OF } from '../../controllers/resources/server/port-request.js';
import { hasTrunk, portSpecsOf, volumeSpecsOf, type Slots } from '../../controllers/resources/server/spec.js';

export interface Expected {
  slot: string;
  name: string;
  id?: string | undefined;
}

/** Whether all that the spec implies should exist now. A move keeps the providerID, but not the status. */
export function shouldBeComplete(object: OpenStackCluster | OpenStackMachine): boolean {
  const hasMoved = 'providerID' in object.spec && Boolean(object.spec.providerID) && !object.status?.ownership;
  const isProvisioned = object.status?.initialization?.provisioned === true;
  return (isProvisioned || hasMoved) && !isDeleting(object) && !isBeingTakenOver(object);
}

export function expectedOfServer(name: string, spec: MachineSpec, slots: Slots, id: string | undefined): Expected[] {
  return [
    { slot: slots.server, name, id },
    ...portSpecsOf(spec).flatMap((port, index) =>
      [slots.port(index), ...(hasTrunk(spec, port) ? [slots.trunk(index)] : [])].map((slot) => ({
        slot,
        name: portName(name, index, port.nameSuffix),
      })),
    ),
    ...volumeSpecsOf(spec).map((volume) => ({ slot: slots.volume(volume.name), name: volumeName(name, volume.name) })),
  ];
}

export function expectedOfMachine(machine: OpenStackMachine, slots: Slots): Expected[] {
  const { metadata, spec, status } = machine;
  return expectedOfServer(metadata.name, spec, slots, serverIdOf(machine) ?? status?.instanceID);
}

/** Without the floating IPs, which may be the user's and are known by their addresses, and without the bastion. */
export function expectedOfCluster({ spec, status = {} }: OpenStackCluster, names: ClusterNames): Expected[] {
  const desired = desiredResources(spec, status.externalNetwork !== undefined);
  const { network, apiServerManagedLoadBalancer: balancer } = status;
  return [
    desired.subnets.length > 0 && { slot: 'network', name: names.network, id: network?.id },
    ...desired.subnets.map(({ cidr }) => ({ slot: subnetSlot(cidr), name: `${names.network} (${cidr})` })),
    desired.router && { slot: 'router', name: names.network, id: status.router?.id },
    ...desired.securityGroups.map((role) => ({
      slot: groupSlot(role),
      name: names.securityGroup(role),
      id: status[GROUP_OF[role]]?.id,
    })),
    desired.loadBalancer && { slot: BALANCER_SLOT, name: names.loadBalancer, id: balancer?.id },
    desired.virtualIp && { slot: VIP_SLOT, name: names.virtualIp, id: status.apiServerVIP?.portID },
  ].filter((each) => each !== false);
}
