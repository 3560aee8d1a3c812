// Checks `workloadCloudConfig`, with the rules that the controller applies.
import type { ClusterSpec } from '../../api/index.js';
import { readManifest } from '../../api/validate.js';
import { cloudConfigFiles } from '../../cloud/workload/cloud-conf.js';
import { formatGcfg } from '../../cloud/workload/gcfg.js';
import { assertMayCreate } from '../../controllers/cluster/workload/application-credential.js';
import { assertAllowed, credentialsOf } from '../../controllers/cluster/workload/credentials.js';
import { workloadSecretRef } from '../../controllers/kubernetes/credential-users.js';
import { call } from '../shared/session.js';
import type { Located } from './admission.js';
import { configFromManifests } from './credentials.js';
import { Findings } from './findings.js';
import type { Objects } from './objects.js';
import type { Plan } from './plan.js';
import { attempt, type Context } from './references.js';

const FIELD = 'workloadCloudConfig';

export const hasCloudConfig = (cluster: Located<ClusterSpec>) =>
  cluster.spec.workloadCloudConfig !== undefined && cluster.isKnown(FIELD);

export async function checkWorkloadManifests({ clusters }: Plan, objects: Objects, findings: Findings): Promise<void> {
  for (const { namespace, infrastructure: cluster, managedElsewhere } of clusters) {
    if (!cluster || managedElsewhere || !hasCloudConfig(cluster)) continue;
    const { identityRef, workloadCloudConfig } = cluster.spec;
    const credentials = credentialsOf(cluster);
    await attempt(findings, cluster.at(FIELD, 'settings'), () => formatGcfg(workloadCloudConfig?.settings ?? {}));

    const written =
      identityRef.type === 'ClusterIdentity'
        ? objects.get('OpenStackClusterIdentity', '', identityRef.name)
        : undefined;
    const identity = readManifest(written?.object);
    if (identity?.kind === 'OpenStackClusterIdentity')
      await attempt(findings, cluster.at(FIELD), () => assertAllowed(credentials, identityRef.name, identity.spec));

    if (credentials.type === 'ApplicationCredential') continue;
    // A Secret that cannot be read is reported where it is named.
    const ref = workloadSecretRef(cluster) ?? identityRef;
    const config = await attempt(new Findings(), cluster.at(), () => configFromManifests(objects, namespace, ref));
    const blank = {
      clusterName: '',
      region: '',
      externalNetworkId: '',
      subnetId: '',
      octavia: undefined,
      settings: {},
    };
    if (config) await attempt(findings, cluster.at(FIELD), () => cloudConfigFiles({ ...blank, config }));
  }
}

export async function checkMayCreateCredential(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const { project, findings, isLocalLogin } = context;
  if (isLocalLogin || !hasCloudConfig(cluster) || credentialsOf(cluster).type !== 'ApplicationCredential') return;
  await attempt(findings, cluster.at(FIELD), async () => assertMayCreate(await project.session.user(call)));
}
