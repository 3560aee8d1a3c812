import { ok, requireAdmin, type Call, type Routes } from '../call.js';
import { page, TAG_FILTERS, tagFilter } from '../lists.js';
import { fail } from '../refusal.js';
import type { Server } from './model.js';
import { inDownCell, serverView, stubView } from './server.js';

const KNOWN = [
  ...TAG_FILTERS,
  ...['name', 'status', 'changes-since', 'limit', 'marker', 'sort_key', 'sort_dir', 'all_tenants', 'deleted'],
  ...['availability_zone', 'flavor', 'image', 'ip', 'host', 'metadata', 'project_id', 'tenant_id'],
];

const invalid = (key: string, value: string, kind: string): never =>
  fail(400, `Invalid input for query parameters ${key}. Value: ${value}. '${value}' is not a '${kind}'`);

/** Nova reads only the last value of a repeated key, and wants it to be a regular expression even where it is not one. */
function pattern({ query }: Call, key: string): { text: string; regex: RegExp } | undefined {
  const text = query.getAll(key).at(-1);
  if (text === undefined) return undefined;
  try {
    return { text, regex: new RegExp(text || '(', 'i') };
  } catch {
    return invalid(key, text, 'regex');
  }
}

function candidates(call: Call): Server[] {
  const { region, projectId, query } = call;
  if (query.has('all_tenants')) {
    requireAdmin(call, 'os_compute_api:servers:index:get_all_tenants');
    return region.servers.all();
  }
  const since = query.get('changes-since');
  if (since !== null) {
    const time = Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(since) ? since : `${since}Z`);
    if (!/^\d{4}-/.test(since) || Number.isNaN(time)) invalid('changes-since', since, 'date-time');
    const { changes } = region.account(projectId);
    return [...new Set(changes.slice(changes.findLastIndex(({ at }) => at < time) + 1).map(({ server }) => server))];
  }
  const exactName = /^\^((?:[\w-]|\\[.-])+)\$$/.exec(query.get('name') ?? '')?.[1]?.replaceAll('\\', '');
  const servers = exactName ? region.servers.by('name', exactName) : region.servers.by('project_id', projectId);
  const softDeleted = query.get('status') === 'SOFT_DELETED';
  return servers.filter((s) => s.project_id === projectId && (softDeleted || s.status !== 'SOFT_DELETED'));
}

function list(call: Call, view: (server: Server) => object): object {
  const { region, query, microversion } = call;
  const unknown = [...query.keys()].find((key) => !KNOWN.includes(key));
  if (unknown && microversion >= 75) fail(400, `'${unknown}' does not match any of the regexes: '^_'`);
  const status = query.get('status')?.toUpperCase();
  if (status === 'DELETED' && !call.admin) fail(403, 'Only administrators may list deleted instances');
  const zone = microversion >= 83 ? query.get('availability_zone') : null;
  const name = pattern(call, 'name')?.regex;
  const hasTags = tagFilter((key) => (microversion >= 26 ? [pattern(call, key)?.text ?? []].flat() : []));
  const markerId = query.get('marker');
  const marker =
    markerId === null
      ? undefined
      : (region.servers.get(markerId) ??
        region.deletedServers.get(markerId) ??
        fail(400, `marker [${markerId}] not found`));
  const stubs = microversion >= 69 && query.size === 0;

  const servers = candidates(call)
    .filter(
      (server) =>
        server.serial < (marker?.serial ?? Infinity) &&
        (stubs || !inDownCell(region, server)) &&
        server.status === (status ?? server.status) &&
        server.availability_zone === (zone ?? server.availability_zone) &&
        (name?.test(server.name) ?? true) &&
        hasTags(server.tags),
    )
    .sort((a, b) => b.serial - a.serial);
  return page(call, 'servers', servers, (server) => (inDownCell(region, server) ? stubView(server) : view(server)));
}

export const listRoutes: Routes = {
  'GET /servers': (call) => ok(list(call, ({ id, name }) => ({ id, name, links: [] }))),
  'GET /servers/detail': (call) => ok(list(call, (server) => serverView(call, server))),
};
