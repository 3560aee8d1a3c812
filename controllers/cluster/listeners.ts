import { describe } from '../../cloud/blockers.js';
import { few } from '../../cloud/user-error.js';
import { done, waiting, type Result } from '../framework/result.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { disabled } from '../resources/damage.js';
import {
  apiPortOf,
  isInService,
  loadBalancerSpec,
  ownBalancer,
  partsOn,
  syncBalancer,
  type BalancerWithParts,
} from '../resources/load-balancer.js';
import { listenerChanges } from './listener-changes.js';
import { allowedCidrsOf, invalidCidrsOf } from './listener-plan.js';
import { makeNextChange, ourListeners, resultOfRefusals } from './load-balancer-changes.js';
import { findLoadBalancer } from './load-balancer.js';
import { machinesOf, type ClusterScope } from './scope.js';

/** Keeps the listeners, their pools and their health monitors as the spec has them. */
export async function syncListeners(scope: ClusterScope): Promise<Result | undefined> {
  const { context } = scope;
  const known = await findLoadBalancer(scope);
  if (!known) return undefined;
  const cidrs = allowedCidrsOf(context, known.vip_address);

  return syncBalancer(scope, ownBalancer(scope, known), async (balancer, edit) => {
    const { wait, refused } = await makeNextChange(scope, listenerChanges(scope, balancer, cidrs), edit);
    if (wait) return wait;
    const inForce = cidrs.length > 0 && !refused.some((what) => what.startsWith('allowedCIDRs'));
    const summary = context.status.apiServerManagedLoadBalancer;
    const { idleTimeoutSeconds } = loadBalancerSpec(context.object.spec) ?? {};
    const allowedCIDRs = inForce ? cidrs : undefined;
    context.status.apiServerManagedLoadBalancer = summary && { ...summary, allowedCIDRs, idleTimeoutSeconds };
    // A setting that the provider lacks must not hold up a new cluster.
    if (!context.provisioned) return done;
    const faults = ourListeners(scope, balancer).map(({ listener }) =>
      disabledPartOf(balancer, listener.protocol_port),
    );
    const result = faults.find(Boolean) ?? disabledMonitorOf(scope, balancer) ?? resultOfRefusals(balancer, refused);
    return result === done ? resultOfProbe(scope, balancer) : result;
  });
}

function resultOfProbe({ context }: ClusterScope, balancer: BalancerWithParts): Result {
  const { spec } = context.object;
  const { monitor } = partsOn(balancer, apiPortOf(spec)).pool ?? {};
  if (!loadBalancerSpec(spec)?.monitor?.readyz || monitor?.type === 'HTTPS') return done;
  const message = `provider ${balancer.provider} has no HTTPS monitor, so probes only connect, and do not ask for /readyz`;
  return { ...done, reason: 'ReadyzNotSupported', message };
}

export function warnOfInvalidCidrs({ context, deps }: ClusterScope): undefined {
  const invalid = invalidCidrsOf(context.object.spec).map((entry) => JSON.stringify(entry));
  const message = `allowedCIDRs has ${few(invalid)}, which is neither an address nor a CIDR and is left out; correct it`;
  if (invalid.length > 0) deps.events.warning(context.object, 'FailedIPAddressValidation', message);
}

/** Says whether the load balancer of a provisioned cluster leads to the API. Other steps make the repairs. */
export async function checkApiListener(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, call } = scope;
  const known = context.provisioned ? await findLoadBalancer(scope) : undefined;
  if (!known) return undefined;
  const balancer = { ...known, ...(await project.loadBalancerParts.get(known, call)) };
  const port = apiPortOf(context.object.spec);
  const { listener, pool } = partsOn(balancer, port);
  const lacks = (what: string) =>
    waiting(
      'ResourceDeleted',
      `load balancer ${balancer.id} has no ${what} for port ${port}, so the API cannot be reached; it is being repaired, and if this lasts, see LoadBalancerSynced`,
    );
  if (!listener || listener.provisioning_status === 'ERROR') return lacks('working listener');
  if (!pool || pool.provisioning_status === 'ERROR') return lacks('working pool');
  const fault = disabledPartOf(balancer, port);
  if (fault) return fault;

  const machines = machinesOf(scope, 'controlPlane');
  const expectsMember = machines.some((machine) => machine.status?.initialization?.provisioned && !isDeleting(machine));
  const hasMember = pool.members.some((member) => isInService(member) && member.provisioning_status !== 'ERROR');
  if (hasMember || !expectsMember) return undefined;
  return waiting(
    'LoadBalancerMemberError',
    `load balancer ${balancer.id} has no member in service for port ${port}, so the API cannot be reached; see APIServerIngressReady of the control plane's OpenStackMachines`,
  );
}

function disabledPartOf(balancer: BalancerWithParts, port: number): Result | undefined {
  for (const [noun, part] of Object.entries(partsOn(balancer, port))) {
    if (part?.admin_state_up === false)
      return disabled(describe(noun, part), `openstack loadbalancer ${noun} set --enable ${part.id}`);
  }
  return undefined;
}

function disabledMonitorOf(scope: ClusterScope, balancer: BalancerWithParts): Result | undefined {
  const monitors = ourListeners(scope, balancer).map(({ pool }) => pool?.monitor);
  const monitor = monitors.find((each) => each?.admin_state_up === false);
  const command = `openstack loadbalancer healthmonitor set --enable ${monitor?.id}`;
  return monitor && disabled(describe('health monitor', monitor), command);
}
