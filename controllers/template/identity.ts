import type { IdentityRef, OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { isSameProject, recordOf } from '../../cloud/ownership/record.js';
import { openStackClusterOf } from '../kubernetes/informers.js';
import { resultOfError } from '../framework/errors.js';
import { needsAction, waiting, type Result } from '../framework/result.js';
import type { ReconcileContext } from '../framework/context.js';

const POLL_MS = 10_000;

/**
 * Why a machine must keep its credentials, if it must. With those of another project or region it could neither be
 * looked after nor deleted. `wanted` is undefined for the cluster's.
 */
export async function whyKeepCredentials(
  { object, deps, call }: ReconcileContext<OpenStackMachineTemplate>,
  machine: OpenStackMachine,
  wanted: IdentityRef | undefined,
): Promise<Result | undefined> {
  try {
    const record = recordOf(machine);
    if (!record && !machine.spec.providerID) return undefined;
    const identityRef = wanted ?? openStackClusterOf(deps.informers, machine)?.spec.identityRef;
    if (!record) return waiting('TakingOver', 'waiting for the takeover to record their project', POLL_MS);
    if (!identityRef) return waiting('WaitingForClusterInfrastructure', 'waiting for the OpenStackCluster', POLL_MS);

    const { project } = await deps.credentials.open(object, identityRef, call);
    if (isSameProject(record, project)) return undefined;
    return needsAction(
      'ProjectMismatch',
      `the credentials are for project ${project.name} (${project.id}), region ${project.region}, and the machines are elsewhere; replace the machines to move them`,
    );
  } catch (error) {
    return resultOfError(error, deps.log);
  }
}
