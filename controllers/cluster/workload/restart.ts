// The cloud controller and the CSI drivers read cloud.conf only when they start.
import { z } from 'zod';
import { GROUP } from '../../../api/resources.js';
import { few } from '../../../cloud/user-error.js';
import type { KubeClient } from '../../../runtime/client.js';
import { waiting, type Result } from '../../framework/result.js';
import { daemonSets, deployments } from '../../kubernetes/other-kinds.js';
import { CLOUD_CONFIG } from '../../kubernetes/workload-clusters.js';
import type { ClusterScope } from '../scope.js';
import type { Workload } from './connection.js';
import { inWorkload } from './errors.js';

/**
 * The time of a change. The Secret gets it with that change, and keeps it until its readers have restarted, so a crash
 * loses no restart. Writing it to a Pod template is what restarts a reader. A stored format.
 */
export const CHANGED_ANNOTATION = `${GROUP}/cloud-config-changed`;

/** One dead Node stalls a DaemonSet for good, and must not keep alive a credential that may have leaked. */
const PATIENCE_MINUTES = 5;
const POLL_MS = 3000;

const count = z.number().default(0);
const volume = z.object({
  secret: z.object({ secretName: z.string().optional() }).optional(),
  projected: z.object({ sources: z.array(z.object({ secret: z.object({ name: z.string() }).optional() })) }).optional(),
});
const podOwner = z.object({
  metadata: z.object({ name: z.string().max(253), generation: count }),
  spec: z.object({
    replicas: z.number().optional(),
    template: z.object({
      metadata: z.object({ annotations: z.record(z.string(), z.string()).optional() }).optional(),
      spec: z.object({ volumes: z.array(volume).default([]) }),
    }),
  }),
  status: z
    .object({
      observedGeneration: count,
      desiredNumberScheduled: count,
      updatedNumberScheduled: count,
      numberAvailable: count,
      replicas: count,
      updatedReplicas: count,
      availableReplicas: count,
    })
    .prefault({}),
});
type PodOwner = z.infer<typeof podOwner>;

/** Restarts what mounts the Secret, if that has changed. Returns a wait until their new Pods run. */
export async function restartReaders(
  scope: ClusterScope,
  { kube, cloudConfig }: Workload,
): Promise<Result | undefined> {
  const { context, deps } = scope;
  const changed = cloudConfig.annotation(CHANGED_ANNOTATION);
  if (changed === undefined) return undefined;

  const rolling = await inWorkload(rollOut(scope, kube, changed));
  if (rolling.length > 0) {
    if (Math.abs(deps.clock.now() - Date.parse(changed)) < PATIENCE_MINUTES * 60_000)
      return waiting('WaitingForRestart', `waiting for ${few(rolling)} to restart with the new cloud.conf`, POLL_MS);
    const message = `${few(rolling)} did not restart within ${PATIENCE_MINUTES} minutes, and Pods with the old cloud.conf may stop working; delete those Pods`;
    deps.events.warning(context.object, 'RestartUnfinished', message);
  }
  await cloudConfig.write(cloudConfig.files, { [CHANGED_ANNOTATION]: null });
  return undefined;
}

/** Returns those that have not finished. */
async function rollOut({ context, call }: ClusterScope, kube: KubeClient, changed: string): Promise<string[]> {
  const { namespace } = CLOUD_CONFIG;
  const restart = { spec: { template: { metadata: { annotations: { [CHANGED_ANNOTATION]: changed } } } } };
  const rolling = [];
  for (const resource of [daemonSets, deployments]) {
    for await (const { items } of kube.pages(resource, { namespace }, call.signal)) {
      for (const reader of items.flatMap((item) => podOwner.safeParse(item).data ?? []).filter(mountsCloudConfig)) {
        const { name } = reader.metadata;
        const title = `${resource.kind} ${namespace}/${name}`;
        const hasBegun = reader.spec.template.metadata?.annotations?.[CHANGED_ANNOTATION] === changed;
        if (!hasBegun) {
          await kube.patch(resource, { namespace, name }, restart, call.signal, { metadataOnly: true });
          context.event('Restarted', `Restarted ${title} in the workload cluster, for the cloud.conf of ${changed}`);
        }
        if (!hasBegun || !hasRolledOut(reader)) rolling.push(title);
      }
    }
  }
  return rolling;
}

function mountsCloudConfig({ spec }: PodOwner): boolean {
  return spec.template.spec.volumes
    .flatMap(({ secret, projected }) => [
      secret?.secretName,
      ...(projected?.sources ?? []).map((each) => each.secret?.name),
    ])
    .includes(CLOUD_CONFIG.name);
}

/** Only a Deployment has `replicas`. */
function hasRolledOut({ metadata, spec, status }: PodOwner): boolean {
  const counts =
    spec.replicas === undefined
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberAvailable]
      : [spec.replicas, status.replicas, status.updatedReplicas, status.availableReplicas];
  return status.observedGeneration >= metadata.generation && new Set(counts).size === 1;
}
