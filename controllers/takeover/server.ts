import type { MachineSpec, OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { isBeingDeleted } from '../../cloud/kinds/kinds.js';
import { portName, volumeDescription, volumeName } from '../../cloud/names.js';
import { isEditable } from '../../cloud/tags/apply.js';
import { originOf } from '../../cloud/kinds/volumes.js';
import type { Volume } from '../../openstack/cinder.js';
import type { Port } from '../../openstack/neutron.js';
import type { Server } from '../../openstack/nova.js';
import { bastionGeneration } from '../cluster/bastion-generation.js';
import { serverIdOf } from '../machine/provider-id.js';
import { MACHINE_SLOTS } from '../machine/scope.js';
import { openStackServerOf, type Informers } from '../kubernetes/informers.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { hasTrunk, portSpecsOf, slotsOf, volumeSpecsOf, type Slots } from '../resources/server/spec.js';
import { recordedIds, type OpenStackServer } from '../kubernetes/capo.js';
import type { Blocker, AdoptionPlan } from './adoption-plan.js';

/** A generation that no spec has, so the cluster's controller removes what is in its slots. */
const OUTGOING_BASTION = 'bastion-00000000';

interface CapoServer {
  name: string;
  spec: MachineSpec;
  slots: Slots;
  id: string | undefined;
  record: OpenStackServer | undefined;
  /** The ids that belong to OpenStackServers of the same name in other namespaces. */
  elsewhere: Set<string>;
}

export function planMachine(plan: AdoptionPlan, machine: OpenStackMachine, informers: Informers): Promise<void> {
  const record = openStackServerOf(informers, machine);
  // A providerID alone proves nothing: a copy of the manifest has it too.
  const id = record?.status?.instanceID ?? machine.status?.instanceID ?? (record && serverIdOf(machine));
  if (!record && !id) return Promise.resolve();
  const elsewhere = idsOfOthers(informers, record);
  return planServer(plan, {
    name: machine.metadata.name,
    spec: machine.spec,
    slots: MACHINE_SLOTS,
    id,
    record,
    elsewhere,
  });
}

export function planBastion(plan: AdoptionPlan, cluster: OpenStackCluster, informers: Informers): Promise<void> {
  const record = openStackServerOf(informers, cluster);
  if (!record) return Promise.resolve();
  const generation = isDeleting(record) ? undefined : bastionGeneration(cluster.spec);
  plan.isDeleting ||= !generation;
  const slots = slotsOf(generation ?? OUTGOING_BASTION);
  const { metadata, spec, status } = record;
  const elsewhere = idsOfOthers(informers, record);
  return planServer(plan, { name: metadata.name, spec, slots, id: status?.instanceID, record, elsewhere });
}

function idsOfOthers(informers: Informers, record: OpenStackServer | undefined): Set<string> {
  const namesakes = record ? informers.openStackServers.byIndex('name', record.metadata.name) : [];
  return new Set(namesakes.filter(({ metadata }) => metadata.uid !== record?.metadata.uid).flatMap(recordedIds));
}

async function planServer(plan: AdoptionPlan, capoServer: CapoServer): Promise<void> {
  const { caches, api } = plan.project;
  const { name, spec, slots, id } = capoServer;
  let server = id === undefined ? undefined : await plan.recorded(caches.servers, id, name);
  // The parts of a server that is left alone are left with it.
  if (plan.findings.some((finding) => finding.id === id && finding.verdict !== 'gone')) return;
  const ports = await findPorts(plan, capoServer);
  if (id === undefined && ports.some(Boolean)) server = await findUnrecorded(plan, capoServer, ports);
  // A soft-deleted server keeps its volumes, and they go when the cloud reclaims it.
  const reclaimed = server?.status === 'SOFT_DELETED';
  if (server && !reclaimed) plan.adopt(caches.servers, slots.server, server, blockerOf(server));

  for (const [index, portSpec] of portSpecsOf(spec).entries()) {
    const port = ports[index];
    if (!port) continue;
    if (port.device_id && port.device_id !== (id ?? server?.id)) {
      plan.addFinding('left', caches.ports, port, `${port.device_id} uses it`);
      continue;
    }
    plan.adopt(caches.ports, slots.port(index), port);
    const trunks = hasTrunk(spec, portSpec) ? await api.neutron.trunks.list({ port_id: port.id }, plan.call) : [];
    const named = trunks.filter((trunk) => trunk.name === port.name);
    plan.adopt(caches.trunks, slots.trunk(index), plan.sole(caches.trunks, named));
  }
  if (!reclaimed) await planVolumes(plan, capoServer, server);
}

function blockerOf(server: Server): Blocker | undefined {
  const { status, task, locked } = server;
  if (locked) return { why: 'it is locked; unlock it for the takeover', lasting: true };
  if (status === 'BUILD' || task)
    return { why: `it is busy (${task || status})`, removable: status === 'BUILD' || isBeingDeleted(server) };
  if (isEditable(server)) return undefined;
  return {
    why: `it is ${status}, and Nova takes no metadata in that state; make it ACTIVE or SHUTOFF, or delete the machine or bastion`,
    lasting: true,
    removable: true,
  };
}

/** In the order of the spec, with a gap for each that is not to be had. */
async function findPorts(
  plan: AdoptionPlan,
  { name, spec, id, record, elsewhere }: CapoServer,
): Promise<(Port | undefined)[]> {
  const { caches, api, id: project_id } = plan.project;
  const ports = [];
  for (const [index, { nameSuffix }] of portSpecsOf(spec).entries()) {
    const given = portName(name, index, nameSuffix);
    // Up to v0.10, a bastion's ports had the namespace in front.
    const names = [given, `${record?.metadata.namespace ?? ''}-${given}`];
    const portId = record?.status?.resources?.ports?.[index]?.id;
    // CAPO stores the network before it creates the port.
    const network_id = record?.status?.resolved?.ports?.[index]?.networkID;
    if (portId) {
      ports.push(await plan.recorded(caches.ports, portId, ...names));
    } else if (id ?? network_id) {
      const listed = await api.neutron.ports.list(
        id ? { device_id: id } : { network_id, project_id, name: given },
        plan.call,
      );
      const candidates = listed.filter((port) => names.includes(port.name) && !elsewhere.has(port.id));
      ports.push(plan.sole(caches.ports, candidates, id ? undefined : record));
    } else {
      ports.push(undefined);
    }
  }
  return ports;
}

/** CAPO stopped between a create and its record of it. Only our ports can tell that server from a namesake. */
async function findUnrecorded(
  plan: AdoptionPlan,
  { name, record, elsewhere }: CapoServer,
  ports: (Port | undefined)[],
): Promise<Server | undefined> {
  const { caches, api } = plan.project;
  // Nova's filter is a regular expression, and a dot is all that is special in the name of an object.
  const { items } = await api.nova.servers.list({ name: `^${name.replaceAll('.', '\\.')}$` }, plan.call);
  const named = items.filter((server) => server.name === name && !elsewhere.has(server.id));
  const plausible = plan.plausible(caches.servers, named, record);
  const ours = plausible.find(({ id }) => ports.some((port) => port?.device_id === id));
  for (const server of plausible.filter((each) => each !== ours)) {
    if (!ours && server.status === 'BUILD')
      plan.addFinding('undecided', caches.servers, server, 'it has yet to take its ports');
    else plan.addFinding('left', caches.servers, server, 'it is not on the ports that CAPO created');
  }
  return ours;
}

/** CAPO records no volume's id, and a restored backup has the original's name and description. */
async function planVolumes(
  plan: AdoptionPlan,
  { name, spec, slots, id, record }: CapoServer,
  server: Server | undefined,
): Promise<void> {
  const { caches, api } = plan.project;
  const isServers = (volume: Volume) =>
    server ? server.volumeIds.includes(volume.id) : volume.attachments.some(({ server_id }) => server_id === id);
  for (const { name: device, root, sizeGiB } of volumeSpecsOf(spec)) {
    const wanted = volumeName(name, device);
    const named = (await api.cinder.volumes.list({ name: wanted }, plan.call)).filter(
      (volume) => volume.name === wanted && volume.description === volumeDescription(name, root),
    );
    // Only until there has been a server can a loose volume be one that CAPO made and nobody has used.
    const isUnused = (volume: Volume) =>
      volume.attachments.length === 0 && volume.size === sizeGiB && originOf(volume) !== 'copy';
    const volume =
      (server ?? id) || !record
        ? plan.sole(caches.volumes, named.filter(isServers))
        : plan.sole(caches.volumes, named.filter(isUnused), record);
    plan.adopt(caches.volumes, slots.volume(device), volume);
  }
}
