import { z } from 'zod';
import { created, noContent, ok, parse, type Call, type Routes } from '../call.js';
import { fold, storable, storableTogether } from '../collation.js';
import { fail } from '../refusal.js';
import type { Standard } from './model.js';

export const tagCollation = ({ region }: Call): ((tag: string) => string) =>
  region.settings.exactNeutronTags ? (tag) => tag : fold;

function store({ region }: Call, row: Standard, tags: string[]): void {
  const { neutronTagLength, exactNeutronTags } = region.settings;
  const invalid = (reason: string): never => fail(400, `Invalid input for operation: ${reason}.`, 'InvalidInput');
  const long = tags.find((tag) => tag.length > neutronTagLength);
  if (long) invalid(`'${long}' exceeds maximum length of ${neutronTagLength}`);
  const repeated = tags.find((tag, index) => tags.indexOf(tag) !== index);
  if (repeated) invalid(`Duplicate items in the list: '${repeated}'`);
  if (!exactNeutronTags) {
    if (!tags.every(storable)) fail(500, 'Request Failed: internal server error while processing your request.');
    // The real one retries for minutes before it says so.
    if (!storableTogether(tags)) fail(409, 'Failed to create a duplicate Tag', 'NeutronDbObjectDuplicateEntry');
  }
  Object.assign(row, { tags: tags.sort(), revision_number: row.revision_number + 1, updated_at: region.timestamp() });
}

/** A tag in a path loses this ending, which Neutron takes for the format of the reply. */
const fromPath = (tag: string): string => tag.replace(/\.json$/, '');

function stored(call: Call, row: Standard, tag: string): string | undefined {
  const collate = tagCollation(call);
  return row.tags.find((other) => collate(other) === collate(fromPath(tag)));
}

export function tagRoutes(path: string, find: (call: Call, id: string) => Standard): Routes {
  return {
    [`GET ${path}/:id/tags`]: (call, id) => ok({ tags: find(call, id).tags }),
    [`PUT ${path}/:id/tags`](call, id) {
      const row = find(call, id);
      store(call, row, parse(z.array(z.string()), call.body, 'tags'));
      return ok({ tags: row.tags });
    },
    [`DELETE ${path}/:id/tags`](call, id) {
      store(call, find(call, id), []);
      return noContent;
    },
    [`PUT ${path}/:id/tags/:tag`](call, id, tag) {
      const row = find(call, id);
      if (stored(call, row, tag) === undefined) store(call, row, [...row.tags, fromPath(tag)]);
      return created();
    },
    [`DELETE ${path}/:id/tags/:tag`](call, id, tag) {
      const row = find(call, id);
      const doomed = stored(call, row, tag) ?? fail(404, `Tag ${tag} could not be found.`, 'TagNotFound');
      const kept = row.tags.filter((other) => other !== doomed);
      store(call, row, kept);
      return noContent;
    },
  };
}
