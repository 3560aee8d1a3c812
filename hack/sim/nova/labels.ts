import { z } from 'zod';
import { created, noContent, ok, parse, type Call, type Routes } from '../call.js';
import { fold, storable, storableTogether } from '../collation.js';
import { fail } from '../refusal.js';
import type { Server } from './model.js';
import { findServer, requireNoTask, requireState, touch, unexpectedError } from './server.js';

const MAX_TAGS = 50;
const EDITABLE = ['active', 'paused', 'suspended', 'stopped'];

const tag = z.string().regex(/^[^,/]{1,60}$/u);
export const tagsInput = z.array(tag).max(MAX_TAGS);
export const metadataInput = z.record(z.string().regex(/^[a-zA-Z0-9-_:. ]{1,255}$/), z.string().max(255));

export function checkMetadata({ region, projectId }: Call, metadata: Record<string, string>): void {
  if (region.exceeds(projectId, 'metadata_items', Object.keys(metadata).length)) {
    fail(403, `Maximum number of metadata items exceeds ${region.limit(projectId, 'metadata_items')}`);
  }
  if (!Object.values(metadata).every(storable)) unexpectedError('oslo_db.exception.DBError');
}

function tagged(call: Call, id: string, action?: string): Server {
  if (call.microversion < 26) fail(404, 'The resource could not be found.');
  const server = findServer(call, id);
  if (action) requireState(server, action, EDITABLE);
  return server;
}

// Tags live in a table of their own, so no change to them moves `updated`.
function setTags(server: Server, tags: string[]): void {
  if (!storableTogether(tags)) unexpectedError('oslo_db.exception.DBDuplicateEntry');
  server.tags = tags.sort();
}

function stored(server: Server, name: string): string | undefined {
  return server.tags.find((other) => fold(other) === fold(name));
}

const noSuchTag = (id: string, name: string): never => fail(404, `Instance ${id} has no tag '${name}'`);

function editMetadata(call: Call, id: string, edit: (old: Server['metadata']) => Server['metadata']): object {
  const server = findServer(call, id);
  const metadata = edit(server.metadata);
  requireState(server, 'update metadata', EDITABLE);
  requireNoTask(server, 'update metadata');
  checkMetadata(call, metadata);
  touch(call.region, server, { metadata });
  return { metadata };
}

export const labelRoutes: Routes = {
  'GET /servers/:id/tags': (call, id) => ok({ tags: tagged(call, id).tags }),
  'PUT /servers/:id/tags'(call, id) {
    const server = tagged(call, id, 'update tags');
    setTags(server, [...new Set(parse(tagsInput, call.body, 'tags'))]);
    return ok({ tags: server.tags });
  },
  'DELETE /servers/:id/tags'(call, id) {
    setTags(tagged(call, id, 'delete tags'), []);
    return noContent;
  },
  'GET /servers/:id/tags/:tag': (call, id, name) => (stored(tagged(call, id), name) ? noContent : noSuchTag(id, name)),
  'PUT /servers/:id/tags/:tag'(call, id, name) {
    const server = tagged(call, id, 'update tag');
    parse(tag, { tag: name }, 'tag');
    if (server.tags.length >= MAX_TAGS) fail(400, `The number of tags exceeded the per-server limit ${MAX_TAGS}`);
    if (server.tags.includes(name)) return noContent;
    if (!stored(server, name)) setTags(server, [...server.tags, name]);
    return created();
  },
  'DELETE /servers/:id/tags/:tag'(call, id, name) {
    const server = tagged(call, id, 'delete tag');
    const doomed = stored(server, name) ?? noSuchTag(id, name);
    server.tags = server.tags.filter((other) => other !== doomed);
    return noContent;
  },

  'GET /servers/:id/metadata': (call, id) => ok({ metadata: findServer(call, id).metadata }),
  'PUT /servers/:id/metadata': (call, id) =>
    ok(editMetadata(call, id, () => parse(metadataInput, call.body, 'metadata'))),
  'POST /servers/:id/metadata': (call, id) =>
    ok(editMetadata(call, id, (old) => ({ ...old, ...parse(metadataInput, call.body, 'metadata') }))),
  'PUT /servers/:id/metadata/:key'(call, id) {
    const meta = parse(metadataInput, call.body, 'meta');
    editMetadata(call, id, (old) => ({ ...old, ...meta }));
    return ok({ meta });
  },
  'DELETE /servers/:id/metadata/:key'(call, id, key) {
    editMetadata(call, id, (old) => {
      if (!Object.hasOwn(old, key)) fail(404, 'Metadata item was not found');
      return Object.fromEntries(Object.entries(old).filter(([other]) => fold(other) !== fold(key)));
    });
    return noContent;
  },
};
