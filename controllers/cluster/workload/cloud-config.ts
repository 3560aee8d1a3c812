// Keeps the Secret kube-system/cloud-config in the workload cluster.
import { cloudConfigFiles } from '../../../cloud/workload/cloud-conf.js';
import { applicationCredentialAuth } from '../../../openstack/auth.js';
import type { CloudConfig } from '../../../openstack/config.js';
import { done, needsAction, type Result } from '../../framework/result.js';
import { workloadSecretRef } from '../../kubernetes/credential-users.js';
import { siblingKey } from '../../kubernetes/metadata.js';
import type { ClusterScope } from '../scope.js';
import {
  assertMayCreate,
  deleteCredentials,
  deleteWorkloadCredentials,
  ensureCredential,
  forgetOtherUsersCredentials,
  isCredentialSlot,
} from './application-credential.js';
import { CLOUD_CONFIG_READY, inWorkloadCluster, type Workload } from './connection.js';
import { credentialsOf, sourceConfig } from './credentials.js';
import { loadBalancerSettings } from './load-balancer-settings.js';
import { workloadNameOf } from './name.js';
import { CHANGED_ANNOTATION, restartReaders } from './restart.js';

/** Nothing tells us when somebody else's Secret is deleted. */
const FOREIGN_SECRET_POLL_MS = 10_000;

export function cloudConfigInputs({ context, deps: { informers }, project, owned }: ClusterScope): unknown {
  const { object, status } = context;
  const { workloadCloudConfig, identityRef, primarySubnet } = object.spec;
  return [
    project.caches.applicationCredentials.known(owned.owner).map(({ id }) => id),
    workloadCloudConfig && [
      [workloadCloudConfig, identityRef, primarySubnet, status.network, status.externalNetwork?.id],
      project.session.config,
      informers.identities.get(identityRef.name)?.spec,
      informers.secrets.get(siblingKey(object, workloadSecretRef(object)?.name))?.data,
    ],
  ];
}

export async function reconcileCloudConfig(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, resources, call } = scope;
  if (!context.object.spec.workloadCloudConfig) return removeCloudConfig(scope);

  // What can be told without the workload cluster is reported before that exists.
  await forgetOtherUsersCredentials(scope);
  const config = await sourceConfig(scope);
  if (credentialsOf(context.object).type === 'ApplicationCredential') {
    const existing = await resources.findAll(project.caches.applicationCredentials);
    if (existing.size === 0) assertMayCreate(await project.session.user(call));
  }
  return inWorkloadCluster(scope, (workload) => syncCloudConfig(scope, workload, config));
}

async function syncCloudConfig(scope: ClusterScope, workload: Workload, config: CloudConfig): Promise<Result> {
  const { context, project, owned } = scope;
  const { type, rotation } = credentialsOf(context.object);
  const needed =
    type === 'ApplicationCredential' ? [workload.cloudConfig, workload.credential] : [workload.cloudConfig];
  const foreign = needed.find(({ exists, isOurs }) => exists && !isOurs);
  if (foreign) {
    const message = `the workload cluster has a Secret ${foreign.name} that was not written for this cluster, so it is left alone; delete it, or remove spec.workloadCloudConfig`;
    return needsAction('NotOurs', message, FOREIGN_SECRET_POLL_MS);
  }

  const balancers = await loadBalancerSettings(scope);
  const mayHaveReaders = workload.cloudConfig.exists || context.status.workloadCloudConfig !== undefined;
  // From here on there is something to remove, even if the field goes while we are down.
  context.status.workloadCloudConfig ??= {};
  await context.saveStatus();

  const credential = type === 'ApplicationCredential' ? await ensureCredential(scope, workload) : undefined;
  const files = cloudConfigFiles({
    ...balancers,
    clusterName: workloadNameOf(scope),
    config: credential ? { ...config, auth: applicationCredentialAuth(credential) } : config,
    region: project.region,
    settings: context.object.spec.workloadCloudConfig?.settings ?? {},
  });
  await writeFiles(scope, workload, files, mayHaveReaders);
  const { userID } = context.status.workloadCloudConfig;
  context.status.workloadCloudConfig = {
    ...context.status.workloadCloudConfig,
    applicationCredentialID: credential?.id,
  };

  const restarting = await restartReaders(scope, workload);
  if (restarting) return restarting;
  if (workload.credential.isOurs || owned.hasAny(isCredentialSlot)) await deleteCredentials(scope, credential?.slot);
  if (!credential) await workload.credential.removeIfOurs();
  context.status.workloadCloudConfig = credential ? { applicationCredentialID: credential.id, userID, rotation } : {};
  return done;
}

async function writeFiles(
  { context, deps }: ClusterScope,
  { cloudConfig }: Workload,
  files: Record<string, string>,
  mayHaveReaders: boolean,
): Promise<void> {
  if (cloudConfig.holds(files)) return;
  const verb = cloudConfig.exists ? 'Updated' : 'Created';
  const now = new Date(deps.clock.now()).toISOString();
  await cloudConfig.write(files, mayHaveReaders ? { [CHANGED_ANNOTATION]: now } : {});
  context.event(verb, `${verb} Secret ${cloudConfig.name} in the workload cluster`);
}

/** The credential goes first, since that needs no answer from the workload cluster. */
async function removeCloudConfig(scope: ClusterScope): Promise<Result | undefined> {
  const { context } = scope;
  await deleteWorkloadCredentials(scope);
  if (context.status.workloadCloudConfig) {
    context.status.workloadCloudConfig = {};
    const wait = await inWorkloadCluster(scope, async ({ cloudConfig, credential }) => {
      await credential.removeIfOurs();
      if (await cloudConfig.removeIfOurs())
        context.event('Deleted', `Deleted Secret ${cloudConfig.name} in the workload cluster`);
      return undefined;
    });
    if (wait) return wait;
    context.status.workloadCloudConfig = undefined;
  }
  context.removeConditions(CLOUD_CONFIG_READY);
  return undefined;
}
