// Tells the repair of tags that somebody has removed from the writing of new ones, so that a repair leaves an event.
import { MARK_PREFIX } from '../../api/mark.js';
import { describe } from '../blockers.js';
import { digest } from '../ownership/mark.js';
import type { OwnedResources } from '../ownership/owned-resources.js';
import { few } from '../user-error.js';
import type { DesiredTags } from './select.js';

export interface HistoryScope {
  owned: OwnedResources;
  context: { event(reason: string, message: string): void };
}

interface TagWrite {
  noun: string;
  resource: { id: string; name: string };
  desiredTags: DesiredTags;
  /** The tags and metadata keys that the write sets. */
  added: string[];
}

const digestOf = (desiredTags: DesiredTags) => digest(JSON.stringify(desiredTags), 10);

/** Call whenever a resource is found to have all its tags. */
export function rememberTags({ owned }: HistoryScope, id: string, desiredTags: DesiredTags): void {
  owned.taggedWith.set(id, digestOf(desiredTags));
}

/** Runs `write`. It is a repair if the resource has had these very tags before. */
export async function writeTags(
  scope: HistoryScope,
  { noun, resource, desiredTags, added }: TagWrite,
  write: () => Promise<unknown>,
): Promise<void> {
  const { owned, context } = scope;
  const isRepair = owned.taggedWith.get(resource.id) === digestOf(desiredTags);
  if (!isRepair) owned.taggedWith.delete(resource.id);
  await write();
  rememberTags(scope, resource.id, desiredTags);
  const lost = added.filter((name) => !name.startsWith(MARK_PREFIX));
  if (isRepair && lost.length > 0)
    context.event('Repaired', `The tags of ${describe(noun, resource)} had been edited; put back ${few(lost)}`);
}
