import { mapValues } from 'es-toolkit/object';
import { encodeTags, NOVA_TAGS, type Losses } from '../../cloud/tags/encode.js';
import type { DesiredTags } from '../../cloud/tags/select.js';
import { DEFAULT_METADATA_QUOTA } from '../../cloud/lookup/server-references.js';
import { firstServerTags } from '../../controllers/resources/server/create.js';
import { desiredServerTags } from '../../controllers/resources/server/spec.js';
import { desiredTagsOfMachine } from '../../controllers/resources/tags.js';
import type { Findings } from './findings.js';
import type { ClusterPlan, Group } from './plan.js';

export interface TagRow {
  label: string;
  value: string;
  /** Absent if there is no room for it. */
  tag?: string;
}

export interface TagTable {
  cluster: string;
  /** Set for the labels in which a group of machines differs from its cluster. */
  machines?: string;
  labels: TagRow[];
}

/** The tag that each label becomes. What would not arrive as written, on any server, is a warning. */
export function checkTags(plan: ClusterPlan, findings: Findings, metadataQuota = DEFAULT_METADATA_QUOTA): TagTable[] {
  const { labels, infrastructure } = plan;
  const cluster = `${plan.namespace}/${plan.name}`;
  const ofCluster = { labels, tags: infrastructure?.spec.tags ?? [] };
  warnOfLosses(firstServerTags(ofCluster, metadataQuota), { plan, findings });
  const tables: TagTable[] = [{ cluster, labels: rowsOf(ofCluster) }];
  for (const group of plan.groups) {
    const { spec } = group.machine;
    const propagation = group.role === 'bastion' ? undefined : infrastructure?.spec.labelPropagation;
    const own = { labels: mapValues(group.labels ?? {}, ({ value }) => value), tags: spec.tags };
    const wanted = desiredServerTags({ desiredTags: desiredTagsOfMachine(ofCluster, propagation, own), spec });
    warnOfLosses(firstServerTags(wanted, metadataQuota), { plan, group, findings });
    const differing = rowsOf(wanted).filter(({ label, value }) => labels[label] !== value);
    tables.push({ cluster, machines: group.name, labels: differing });
  }
  return tables.filter((table) => table.labels.length > 0);
}

function rowsOf(desiredTags: DesiredTags): TagRow[] {
  const { bySource } = encodeTags(desiredTags, NOVA_TAGS);
  return Object.entries(desiredTags.labels)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([label, value]) => ({ label, value, tag: bySource.get(label) }));
}

function warnOfLosses(
  { shortened, omitted }: Losses,
  { plan, group, findings }: { plan: ClusterPlan; group?: Group; findings: Findings },
): void {
  const { infrastructure } = plan;
  const ofMachines = infrastructure?.spec.labelPropagation?.fromMachines ? group?.labels : undefined;
  const warn = (source: string, problem: string): void => {
    const where =
      ofMachines?.[source]?.where ??
      plan.labelAt(source) ??
      (infrastructure?.spec.tags?.includes(source) ? infrastructure.at('tags') : undefined) ??
      group?.machine.at(group.machine.spec.tags?.includes(source) ? 'tags' : 'serverMetadata');
    if (where) findings.warning(where, `${JSON.stringify(source)} ${problem}`);
  };
  for (const source of shortened)
    warn(source, 'is too long, collides or has a character that Nova refuses, and gets a hash suffix');
  for (const source of omitted) warn(source, "is left out of a server's tags or metadata, which have no more room");
}
