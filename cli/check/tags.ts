import { encodeTags, NOVA_TAGS } from '../../cloud/tags/encode.js';
import { DEFAULT_METADATA_QUOTA } from '../../cloud/lookup/server-references.js';
import { firstServerTags } from '../../controllers/resources/server/create.js';
import { desiredServerTags } from '../../controllers/resources/server/spec.js';
import type { Findings } from './findings.js';
import type { ClusterPlan } from './plan.js';

export interface TagRow {
  label: string;
  value: string;
  /** Absent if there is no room for it. */
  tag?: string;
}

/** The tag that each of a cluster's labels becomes. What would not arrive as written, on any server, is a warning. */
export function checkTags(cluster: ClusterPlan, findings: Findings, metadataQuota = DEFAULT_METADATA_QUOTA): TagRow[] {
  const { labels, infrastructure } = cluster;
  const desiredTags = { labels, tags: infrastructure?.spec.tags ?? [] };
  for (const machine of [undefined, ...cluster.groups.map((group) => group.machine)]) {
    const wanted = machine ? desiredServerTags({ desiredTags, spec: machine.spec }) : desiredTags;
    const { shortened, omitted } = firstServerTags(wanted, metadataQuota);
    const warn = (source: string, problem: string): void => {
      const ofCluster = infrastructure?.spec.tags?.includes(source) ? infrastructure.at('tags') : undefined;
      const where =
        cluster.labelAt(source) ??
        ofCluster ??
        machine?.at(machine.spec.tags?.includes(source) ? 'tags' : 'serverMetadata');
      if (where) findings.warning(where, `${JSON.stringify(source)} ${problem}`);
    };
    for (const source of shortened)
      warn(source, 'is too long, collides or has a character that Nova refuses, and gets a hash suffix');
    for (const source of omitted) warn(source, "is left out of a server's tags or metadata, which have no more room");
  }
  const { bySource } = encodeTags(desiredTags, NOVA_TAGS);
  return Object.entries(labels)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([label, value]) => ({ label, value, tag: bySource.get(label) }));
}
