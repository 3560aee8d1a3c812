import type { ClusterSpec, ClusterStatus, MachineSpec, PortSpec } from '../../../api/index.js';
import type { DesiredTags } from '../../../cloud/tags/select.js';
import { slotPart } from '../../../cloud/ownership/mark.js';
import type { ClusterNames, Role } from '../../../cloud/names.js';
import type { Port } from '../../../openstack/neutron.js';
import type { KubeObject } from '../../../runtime/objects.js';
import type { Scope } from '../../framework/context.js';
import { ownerName } from '../../kubernetes/metadata.js';

/** A server and all that goes with it, for a machine or for a bastion. */
export interface ServerSpec {
  name: string;
  spec: MachineSpec;
  role: Role;
  zone: string | undefined;
  slots: Slots;
  /** The cluster's, and perhaps the Machine's labels. */
  desiredTags: DesiredTags;
  names: ClusterNames;
  cluster: { spec: ClusterSpec; status: Partial<ClusterStatus> };
}

/** The scope of a step that works on one server. */
export type ServerScope = Scope & {
  serverSpec: ServerSpec;
  /** By their place in the spec: ports that somebody has attached instead of lost ones. `checkPorts` sets this. */
  replacementPorts?: Map<number, Port>;
};

/** The next step for a server that cannot be mended. */
export function howToReplace({ context, serverSpec, owned }: ServerScope): string {
  return serverSpec.role === 'bastion'
    ? howToReplaceBastion(owned.idOf(serverSpec.slots.server))
    : howToReplaceMachine(context.object);
}

export function howToReplaceBastion(serverId?: string): string {
  return `have the bastion created again with: openstack server delete ${serverId ?? 'SERVER'}`;
}

export function howToReplaceMachine(machine: KubeObject): string {
  return `delete Machine ${ownerName(machine, 'Machine') ?? machine.metadata.name} to replace it`;
}

/** What decides a server's networks and its managed security group. */
export type ServerPlace = Pick<ServerSpec, 'role' | 'cluster'>;

export type Slots = ReturnType<typeof slotsOf>;

/** `qualifier` tells apart the servers of an owner that may have several. */
export function slotsOf(qualifier?: string) {
  const slot = (kind: string, ...rest: (string | number)[]) =>
    [kind, ...(qualifier ? [qualifier] : []), ...rest].join('.');
  return {
    server: slot('server'),
    port: (index: number) => slot('port', index),
    trunk: (index: number) => slot('trunk', index),
    volume: (device: string) => slot('volume', slotPart(device)),
  };
}

/** Nova reads a failure domain as zone:host:node, each part of which may be left out. */
export function zoneNameOf({ zone }: ServerSpec): string | undefined {
  return /^[^:]+/.exec(zone ?? '')?.[0];
}

export function portSpecsOf({ ports }: MachineSpec): PortSpec[] {
  return ports?.length ? ports : [{}];
}

export function hasTrunk(spec: MachineSpec, port: PortSpec): boolean {
  return port.trunk ?? spec.trunk ?? false;
}

/** The Cinder volumes, the root first. `path` is where each is in the spec. */
export function volumeSpecsOf({ rootVolume, additionalBlockDevices = [] }: MachineSpec) {
  return [
    ...(rootVolume ? [{ ...rootVolume, name: 'root', root: true, path: ['rootVolume'] }] : []),
    ...additionalBlockDevices.flatMap(({ name, sizeGiB, storage }, index) => {
      const path = ['additionalBlockDevices', index, 'storage', 'volume'];
      return storage.type === 'Volume' ? { ...storage.volume, name, sizeGiB, root: false, path } : [];
    }),
  ];
}

export function desiredServerTags({ desiredTags, spec }: Pick<ServerSpec, 'desiredTags' | 'spec'>): DesiredTags {
  return {
    labels: desiredTags.labels,
    tags: [...(spec.tags ?? []), ...desiredTags.tags],
    metadata: spec.serverMetadata,
  };
}
