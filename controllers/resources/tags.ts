import type { ClusterSpec, OpenStackCluster } from '../../api/index.js';
import { mergeLosses, type Losses } from '../../cloud/tags/encode.js';
import { withMachineLabels } from '../../cloud/tags/machine-labels.js';
import { selectLabels, type DesiredTags, type Labels } from '../../cloud/tags/select.js';
import { few } from '../../cloud/user-error.js';
import type { KubeObject } from '../../runtime/objects.js';
import { needsAction, done, type Result } from '../framework/result.js';
import { HOST_LABELS } from '../kubernetes/host-labels.js';
import { TEMPLATE_HASH_LABEL } from '../kubernetes/other-kinds.js';

export const TAGS_SYNCED = 'TagsSynced';
const MOST_NAMED = 20;

/** What every resource of a cluster carries. */
export function desiredTagsOf(
  cluster: Pick<KubeObject, 'metadata'>,
  { metadata, spec }: OpenStackCluster,
): DesiredTags {
  return {
    labels: selectLabels(cluster.metadata.labels, metadata.labels, spec.labelPropagation),
    tags: spec.tags ?? [],
  };
}

/** What a machine's resources carry, apart from the tags and metadata of its own spec. `labels` are the Machine's. */
export function desiredTagsOfMachine(
  ofCluster: DesiredTags,
  propagation: ClusterSpec['labelPropagation'],
  { labels = {}, tags = [] }: { labels: Labels | undefined; tags: string[] | undefined },
): DesiredTags {
  if (!propagation?.fromMachines) return ofCluster;
  const exclude = [...(propagation.exclude ?? []), ...HOST_LABELS, TEMPLATE_HASH_LABEL];
  return withMachineLabels(ofCluster, { labels: selectLabels(labels, undefined, { ...propagation, exclude }), tags });
}

export function tagsResult(all: readonly Losses[]): Result {
  const { shortened, omitted } = mergeLosses(all);
  const changed = shortened.length > 0 ? [`shortened or given a suffix: ${few(shortened, MOST_NAMED)}`] : [];
  if (omitted.length === 0)
    return changed.length > 0 ? { ...done, reason: 'TagsShortened', message: changed.join() } : done;
  const left = `tags that do not fit were left out: ${few(omitted, MOST_NAMED)}`;
  return needsAction('TagsOmitted', [left, ...changed, 'choose fewer with spec.labelPropagation'].join('; '));
}
