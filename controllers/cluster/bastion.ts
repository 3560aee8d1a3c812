import type { MachineStatus, OpenStackCluster } from '../../api/index.js';
import { namesOf } from '../../cloud/names.js';
import type { Server } from '../../openstack/nova.js';
import { dropFloatingIp, releaseIfNamed } from '../resources/floating-ip.js';
import { done, waiting, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { describePorts, syncAddressPairs } from '../resources/server/address-pairs.js';
import { slotsOf, type ServerScope, type ServerSpec } from '../resources/server/spec.js';
import { checkImage, checkVolumes } from '../resources/server/disk-checks.js';
import { checkPorts, checkTrunks } from '../resources/server/port-checks.js';
import { syncPortGroups } from '../resources/server/port-groups.js';
import { deleteServers } from '../resources/server/delete.js';
import { ensureServer } from '../resources/server/create.js';
import { ensureClaim, poolAddressOf, releasePoolAddress } from '../resources/server/pool-address.js';
import { findPorts, mainPort } from '../resources/server/ports.js';
import { stateResult } from '../resources/server/state.js';
import { currentGeneration, generationIn, recordGeneration } from './bastion-generation.js';
import { nameOfCluster, type ClusterScope } from './scope.js';
import { groupSlot } from './security-groups.js';

export const BASTION = 'BastionReady';
export const BASTION_ADDRESS_SLOT = 'floatingip.bastion';

export async function bastionServerSpec(scope: ClusterScope): Promise<ServerSpec | undefined> {
  const { context, names, desiredTags } = scope;
  const { spec } = context.object;
  const generation = await currentGeneration(scope);
  if (!generation || !spec.bastion?.spec) return undefined;
  return {
    name: names.bastion,
    spec: spec.bastion.spec,
    role: 'bastion',
    zone: spec.bastion.availabilityZone === '' ? undefined : spec.bastion.availabilityZone,
    slots: slotsOf(generation),
    desiredTags,
    names,
    cluster: { spec, status: context.status },
  };
}

export function oldBastionInputs({ context, owned }: ClusterScope): unknown {
  return [context.object.spec.bastion, owned.slots().filter(generationIn), owned.pending.slots()];
}

/** Deletes the bastion if the spec asks for none, or for one that needs another server. */
export async function deleteOldBastions(scope: ClusterScope): Promise<Result | undefined> {
  await releaseIfNamed(scope, BASTION_ADDRESS_SLOT, scope.context.object.spec.bastion?.floatingIP);
  const generation = await currentGeneration(scope);
  return generation ? deleteOtherGenerations(scope, generation) : deleteBastion(scope);
}

export async function reconcileBastion(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project } = scope;
  const { status } = context;
  const serverSpec = await bastionServerSpec(scope);
  if (!serverSpec) return undefined;
  scope.watches.watchServers();
  if (context.object.spec.managedSecurityGroups && !status.bastionSecurityGroup) {
    return waiting('WaitingForClusterInfrastructure', "waiting for the bastion's security group");
  }

  const bastion = (status.bastion = {
    ...status.bastion,
    name: serverSpec.name,
    sshKeyName: serverSpec.spec.sshKeyName,
  });
  const { value: server, wait } = await ensureServer(scope, serverSpec, bastion, () => ({ value: {} }));
  if (wait) return wait;
  const ports = await findPorts(scope, serverSpec);
  const port = mainPort(ports, serverSpec);
  Object.assign(
    bastion,
    { id: server.id, state: server.status, ip: port?.fixed_ips[0]?.ip_address },
    describePorts(serverSpec, ports, bastion),
  );
  await recordGeneration(scope, server, serverSpec.slots.server);
  const state = stateResult(project, server);
  if (state.state !== 'done') return state;

  const fault = await checkServer({ ...scope, serverSpec }, server, bastion);
  if (fault) return fault;
  if (!serverSpec.spec.floatingIPPoolRef) return done;
  await dropFloatingIp(scope, BASTION_ADDRESS_SLOT);
  bastion.floatingIP = poolAddressOf(scope, serverSpec.name);
  return (await ensureClaim({ ...scope, serverSpec })) ?? done;
}

/** Does for the bastion what a machine's steps do for its server. Returns the first fault. */
async function checkServer(scope: ServerScope, server: Server, status: Pick<MachineStatus, 'resolved'>) {
  await syncAddressPairs(scope, status);
  const results = [
    await checkPorts(scope, server.id, status),
    await checkVolumes(scope, server),
    await syncPortGroups(scope),
    await checkTrunks(scope),
  ];
  await checkImage(scope, server, status);
  return results.find((result) => result && result.state !== 'done');
}

/**
 * For a cluster that wants no bastion, or is being deleted. It looks even if neither spec nor status tells of one, as
 * after a restore from before there was one. That costs nothing where this process has known the cluster from its start.
 */
export async function deleteBastion(scope: Scope<OpenStackCluster>): Promise<Result | undefined> {
  const { context, resources, project } = scope;
  const { status, object } = context;
  const wait = await deleteOtherGenerations(scope, undefined);
  if (wait) return wait;
  await dropFloatingIp(scope, BASTION_ADDRESS_SLOT, object.spec.bastion?.floatingIP);
  if (object.spec.bastion?.spec?.floatingIPPoolRef && object.metadata.deletionTimestamp) await releaseClaim(scope);
  if (!object.spec.bastion?.enabled)
    await resources.deleteAndForget(project.caches.securityGroups, (slot) => slot === groupSlot('bastion'));
  status.bastion = undefined;
  context.removeConditions(BASTION);
  return undefined;
}

async function deleteOtherGenerations(
  scope: Scope<OpenStackCluster>,
  kept: string | undefined,
): Promise<Result | undefined> {
  const { context, owned } = scope;
  const isOutdated = (slot: string) => ![undefined, kept].includes(generationIn(slot));
  const wait = await deleteServers(scope, isOutdated, context.object.spec.bastion?.spec);
  if (wait) return wait;
  const slots = owned.slots().filter(isOutdated);
  if (slots.length === 0) return undefined;
  await releaseClaim(scope);
  for (const slot of slots) owned.forget(slot);
  context.status.bastion = undefined;
  return undefined;
}

function releaseClaim(scope: Scope<OpenStackCluster>): Promise<void> {
  const { object } = scope.context;
  return releasePoolAddress(scope, namesOf(object.metadata.namespace ?? '', nameOfCluster(object)).bastion);
}
