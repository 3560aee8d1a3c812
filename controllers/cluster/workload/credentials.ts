// Which credentials a workload cluster gets, and whether it may have them.
import type { ClusterSpec, IdentityRef, IdentitySpec } from '../../../api/index.js';
import { UserError } from '../../../cloud/user-error.js';
import type { CloudConfig } from '../../../openstack/config.js';
import { OpenStackError } from '../../../openstack/errors.js';
import { workloadSecretRef } from '../../kubernetes/credential-users.js';
import type { ClusterScope } from '../scope.js';

export const USE_A_SECRET = 'set spec.workloadCloudConfig.credentials to type Secret, and name credentials of your own';

type Credentials = NonNullable<NonNullable<ClusterSpec['workloadCloudConfig']>['credentials']>;

export function credentialsOf({ spec }: { spec: ClusterSpec }): Credentials {
  return spec.workloadCloudConfig?.credentials ?? { type: 'ApplicationCredential' };
}

/**
 * Whoever owns the workload cluster can read what we write there. A ClusterIdentity lets tenants use a project without
 * seeing its credentials, and a new application credential would open that project to them just as a copy would.
 */
export function assertAllowed({ type }: Credentials, name: string, identity: IdentitySpec): void {
  if (type === 'Secret' || identity.allowedWorkloadCredentials?.includes(type)) return;
  throw new UserError(
    'WorkloadCredentialsUnavailable',
    `OpenStackClusterIdentity ${name} does not allow its credentials to be passed on; ask its owner to add ${type} to spec.allowedWorkloadCredentials, or ${USE_A_SECRET}`,
  );
}

/** The credentials in the Secret that the user names, or else the cluster's own. */
export async function sourceConfig(scope: ClusterScope): Promise<CloudConfig> {
  const { context, deps, project } = scope;
  const { identityRef } = context.object.spec;
  const ref = workloadSecretRef(context.object);
  if (ref) return usersConfig(scope, { ...ref, region: project.region || undefined });
  if (identityRef.type === 'ClusterIdentity') {
    const identity = deps.informers.identities.get(identityRef.name);
    if (!identity) throw unusable(`OpenStackClusterIdentity ${identityRef.name} not found; create it`);
    assertAllowed(credentialsOf(context.object), identityRef.name, identity.spec);
  }
  return project.session.config;
}

/** Credentials that do not work must not replace ones that do. */
async function usersConfig({ context, deps, project, call }: ClusterScope, ref: IdentityRef): Promise<CloudConfig> {
  try {
    const config = await deps.credentials.read(context.object, ref);
    // Another address of Keystone may be one that only the workload cluster can reach.
    if (config.identityUrl !== project.session.config.identityUrl) return config;
    const { project: other } = await deps.credentials.open(context.object, ref, call);
    if (other.id === project.id) return config;
    throw unusable(
      `Secret ${ref.name} is for project ${other.name}; put credentials for project ${project.name} in it`,
    );
  } catch (error) {
    // Under their usual reasons, these would say that the cluster's own credentials have stopped working.
    if (error instanceof UserError) throw unusable(error.message);
    if (!(error instanceof OpenStackError) || !['authentication', 'noService'].includes(error.kind)) throw error;
    throw unusable(`${error.message.replace(/\.$/, '')}; correct the credentials in Secret ${ref.name}`);
  }
}

function unusable(message: string): UserError {
  return new UserError('WorkloadCredentialsUnavailable', message);
}
