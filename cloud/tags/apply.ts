// Carries out the plans of plan.ts.
import type { Volume } from '../../openstack/cinder.js';
import type { Described } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Server } from '../../openstack/nova.js';
import type { Call } from '../../openstack/session.js';
import { NEUTRON_TAGS, type Losses } from './encode.js';
import type { ResourceManager } from '../ownership/resource-manager.js';
import type { ResourceCache } from '../cache/resource-cache.js';
import type { TaggedKind } from '../kinds/kinds.js';
import type { DesiredTags } from './select.js';
import { rememberTags, writeTags, type HistoryScope } from './history.js';
import type { Project } from '../project.js';
import { hasEdits, planItems, planTagSet, type ItemEdits } from './plan.js';

export interface TagScope extends HistoryScope {
  project: Project;
  resources: ResourceManager;
  call: Call;
}

/** Cinder states no limit on the number of items. */
export const VOLUME_METADATA_QUOTA = 128;
const OLD_NEUTRON_TAG_LENGTH = 60;
const EDITABLE = new Set(['ACTIVE', 'SHUTOFF', 'PAUSED', 'SUSPENDED']);

/** Whether Nova takes tags and metadata in the server's present state. */
export const isEditable = ({ status, task }: Server) => EDITABLE.has(status) && !task;

const optionsOf = ({ owned }: TagScope) => ({ keepOldHashes: owned.pending.hasEdits });

/** `pending` when there is something to write, and Nova takes no edit in the server's present state. */
export async function tagServer(
  scope: TagScope,
  server: Server,
  desiredTags: DesiredTags,
): Promise<Losses & { pending?: true }> {
  const { api, caches, references } = scope.project;
  const edits = planItems(server, desiredTags, await references.metadataQuota(), optionsOf(scope));
  if (!hasEdits(edits)) {
    rememberTags(scope, server.id, desiredTags);
    return edits;
  }
  if (!isEditable(server)) return { ...edits, pending: true };

  const { call } = scope;
  await writeTags(scope, { noun: 'server', resource: server, desiredTags, added: addedBy(edits) }, async () => {
    for (const tag of edits.removeTags) await api.nova.servers.removeTag(server.id, tag, call);
    const metadata = await editMetadata(api.nova.servers, server, edits, call);
    for (const tag of edits.addTags) await api.nova.servers.addTag(server.id, tag, call);
    const tags = [...server.tags.filter((tag) => !edits.removeTags.includes(tag)), ...edits.addTags].sort();
    caches.servers.amend(server.id, { tags, metadata });
  });
  return edits;
}

export async function tagVolume(scope: TagScope, volume: Volume, desiredTags: DesiredTags): Promise<Losses> {
  const { api, caches } = scope.project;
  const edits = planItems(volume, desiredTags, VOLUME_METADATA_QUOTA, optionsOf(scope));
  if (!hasEdits(edits)) {
    rememberTags(scope, volume.id, desiredTags);
    return edits;
  }
  await writeTags(scope, { noun: 'volume', resource: volume, desiredTags, added: addedBy(edits) }, async () => {
    const metadata = await editMetadata(api.cinder.volumes, volume, edits, scope.call);
    caches.volumes.amend(volume.id, { metadata });
  });
  return edits;
}

const addedBy = ({ addTags, setMetadata }: ItemEdits) => [...addTags, ...Object.keys(setMetadata)];

async function editMetadata(
  api: Project['api']['nova']['servers'] | Project['api']['cinder']['volumes'],
  { id, metadata }: Server | Volume,
  { removeKeys, setMetadata }: ItemEdits,
  call: Call,
): Promise<Record<string, string>> {
  for (const key of removeKeys) await api.removeMetadata(id, key, call);
  if (Object.keys(setMetadata).length > 0) await api.mergeMetadata(id, setMetadata, call);
  const kept = Object.entries(metadata).filter(([key]) => !removeKeys.includes(key));
  return { ...Object.fromEntries(kept), ...setMetadata };
}

/** Neutron replaces the whole set, so the resource is read again just before. */
export async function tagNetworkResource<R extends Described>(
  scope: TagScope,
  cache: ResourceCache<R, TaggedKind<R>>,
  known: R,
  desiredTags: DesiredTags,
): Promise<Losses> {
  const { project, resources, call } = scope;
  const limits = project.shared.hasShortNeutronTags
    ? { ...NEUTRON_TAGS, length: OLD_NEUTRON_TAG_LENGTH }
    : NEUTRON_TAGS;
  const planFor = ({ tags }: R) => planTagSet(tags, desiredTags, limits, optionsOf(scope));
  const first = planFor(known);
  if (!first.changed) {
    rememberTags(scope, known.id, desiredTags);
    return first;
  }
  if (!(await project.references.extensions()).has('standard-attr-tag')) {
    return { shortened: [], omitted: [`all on each ${cache.kind.noun}, since Neutron has no tags here`] };
  }

  const current = resources.isNew(known) ? known : await cache.read(known.id, call);
  const plan = current && planFor(current);
  if (!current || !plan?.changed) return plan ?? first;
  try {
    await writeTags(scope, { noun: cache.kind.noun, resource: current, desiredTags, added: plan.added }, () =>
      cache.kind.setTags(known.id, plan.tags, call),
    );
  } catch (error) {
    const tooLong = error instanceof OpenStackError && error.message.includes(`length of ${OLD_NEUTRON_TAG_LENGTH}`);
    if (!tooLong || limits.length === OLD_NEUTRON_TAG_LENGTH) throw error;
    project.shared.hasShortNeutronTags = true;
    return tagNetworkResource(scope, cache, known, desiredTags);
  }
  cache.put({ ...current, tags: plan.tags.toSorted() });
  return plan;
}
