import type { OpenStackCluster } from '../../api/index.js';
import { mergeLosses, type Losses } from '../../cloud/tags/encode.js';
import { selectLabels, type DesiredTags } from '../../cloud/tags/select.js';
import { few } from '../../cloud/user-error.js';
import type { KubeObject } from '../../runtime/objects.js';
import { needsAction, done, type Result } from '../framework/result.js';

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

export function tagsResult(all: readonly Losses[]): Result {
  const { shortened, omitted } = mergeLosses(all);
  const changed = shortened.length > 0 ? [`shortened or given a suffix: ${few(shortened, MOST_NAMED)}`] : [];
  if (omitted.length === 0)
    return changed.length > 0 ? { ...done, reason: 'TagsShortened', message: changed.join() } : done;
  const left = `tags that do not fit were left out: ${few(omitted, MOST_NAMED)}`;
  return needsAction('TagsOmitted', [left, ...changed, 'choose fewer with spec.labelPropagation'].join('; '));
}
