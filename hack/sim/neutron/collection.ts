import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { created, member, noContent, ok, parse, type Call, type Routes } from '../call.js';
import { fieldFilters, page, project, select, tagFilter } from '../lists.js';
import { fail } from '../refusal.js';
import { EVERYONE, type Region } from '../region.js';
import type { Table } from '../table.js';
import { absentAttributes, hasExtension } from './extensions.js';
import type { Standard } from './model.js';
import { tagCollation, tagRoutes } from './tags.js';

export function standard({ region, projectId }: Pick<Call, 'region' | 'projectId'>): Standard {
  const now = region.timestamp();
  const owner = { project_id: projectId, tenant_id: projectId };
  return {
    id: randomUUID(),
    ...owner,
    description: '',
    tags: [],
    revision_number: 1,
    created_at: now,
    updated_at: now,
  };
}

export function revise<T extends Standard>(region: Region, table: Table<T>, row: T, fields: Partial<T>): T {
  return table.update(row, { ...fields, revision_number: row.revision_number + 1, updated_at: region.timestamp() });
}

/** How to find one kind of resource. */
export interface Kind<T extends Standard> {
  /** As in bodies, quotas and policies: `security_group`. */
  name: string;
  /** As in error types: `SecurityGroup`. */
  title: string;
  table: (region: Region) => Table<T>;
  /** Whether a project that does not own it sees it. */
  visible?: (call: Call, row: T) => boolean;
  extension?: string;
}

interface Behaviour<T, Create extends object, Update extends object> {
  createInput: z.ZodType<Create> & { shape: object };
  updateInput: z.ZodType<Update>;
  /** What can be filtered on, besides the input's and the standard attributes. */
  filters?: string[];
  /** Takes the filters that are no plain comparison out of `filters`, and applies them. */
  narrow?: (filters: Map<string, string[]>) => (row: T) => boolean;
  /** The projects whose rows a list reads, if more than the caller's. */
  scope?: (call: Call, filters: Map<string, string[]>) => string[] | undefined;
  create: (call: Call, input: Create) => T;
  /** Returns the fields to store. */
  update: (call: Call, row: T, input: Update) => Partial<T>;
  remove: (call: Call, row: T) => void;
  /** Takes back a create when a later one of the same request fails. */
  undo?: (call: Call, row: T, input: Create) => void;
  view?: (call: Call, row: T) => object;
}

const STANDARD_FILTERS = ['id', 'project_id', 'description', 'revision_number', 'status'];

function visible<T extends Standard>(call: Call, kind: Kind<T>, row: T): boolean {
  return call.admin || row.project_id === call.projectId || (kind.visible?.(call, row) ?? false);
}

export function requireExtension({ region }: Call, alias: string | undefined): void {
  if (alias && !hasExtension(region, alias)) fail(404, 'The resource could not be found.');
}

export function find<T extends Standard>(call: Call, kind: Kind<T>, id: string): T {
  requireExtension(call, kind.extension);
  const row = kind.table(call.region).get(id);
  if (row && visible(call, kind, row)) return row;
  return fail(404, `${kind.title} ${id} could not be found.`, `${kind.title}NotFound`);
}

export function forbid(rule: string): never {
  return fail(403, `${rule} is disallowed by policy`, 'PolicyNotAuthorized');
}

function enforcePolicy(call: Call, action: string, input: object = {}, row?: Standard): void {
  if (call.admin) return;
  const denied = call.region.settings.deniedPolicies;
  if (denied.includes(action) || (row && row.project_id !== call.projectId)) forbid(`rule:${action}`);
  const attributes = Object.entries(input).flatMap(([key, value]: [string, unknown]) => [
    key,
    ...(typeof value === 'object' ? Object.keys(value ?? {}).map((inner) => `${key}:${inner}`) : []),
  ]);
  const attribute = attributes.find((key) => denied.includes(`${action}:${key}`));
  if (attribute) forbid(`(rule:${action} and rule:${action}:${attribute})`);
}

function read<I>(call: Call, name: string, schema: z.ZodType<I>, value: unknown): I {
  const absent = absentAttributes(call.region).find((attribute) => member(value, attribute) !== undefined);
  if (absent) fail(400, `Unrecognized attribute(s) '${absent}'`);
  if (name !== 'port' && member(value, 'tags')) fail(400, "Attribute 'tags' not allowed in POST");
  // Clients may name their own project.
  const own = ([key, given]: [string, unknown]): boolean =>
    /^(project|tenant)_id$/.test(key) && given === call.projectId;
  const fields = typeof value === 'object' && value ? Object.entries(value).filter((entry) => !own(entry)) : undefined;
  return parse(schema, { [name]: fields && Object.fromEntries(fields) }, name);
}

/** The routes that all Neutron resources share: list, show, create singly or in bulk, update, delete and tag. */
export function collection<T extends Standard, Create extends object, Update extends object>(
  kind: Kind<T>,
  behaviour: Behaviour<T, Create, Update>,
): Routes {
  const { name, table } = kind;
  const plural = `${name}s`;
  const path = `/${plural.replaceAll('_', '-')}`;
  const filterable = [...STANDARD_FILTERS, ...Object.keys(behaviour.createInput.shape), ...(behaviour.filters ?? [])];

  function view(call: Call, row: T): object {
    const absent = Object.fromEntries(absentAttributes(call.region).map((attribute) => [attribute, undefined]));
    return project(call, { ...row, ...behaviour.view?.(call, row), ...absent });
  }

  function list(call: Call): T[] {
    requireExtension(call, kind.extension);
    const filters = fieldFilters(call.query);
    const absent = absentAttributes(call.region);
    const invalid =
      [...filters.keys()].find((key) => !filterable.includes(key)) ?? absent.find((key) => call.query.has(key));
    if (invalid) fail(400, `['${invalid}'] is invalid attribute for filtering`);
    const passes = behaviour.narrow?.(filters) ?? (() => true);
    const hasTags = tagFilter((key) => call.query.getAll(key), tagCollation(call));
    const scope = behaviour.scope ? behaviour.scope(call, filters) : [call.projectId, EVERYONE];
    const marker = call.query.get('marker') ?? '';
    return select(table(call.region), filters, call.admin ? undefined : scope)
      .filter((row) => row.id > marker && visible(call, kind, row) && passes(row) && hasTags(row.tags))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  function createAll(call: Call, values: unknown[]): object[] {
    const { region, projectId } = call;
    requireExtension(call, kind.extension);
    const inputs = values.map((value) => read(call, name, behaviour.createInput, value));
    for (const input of inputs) enforcePolicy(call, `create_${name}`, input);
    if (region.exceeds(projectId, name, table(region).count('project_id', projectId) + inputs.length)) {
      fail(409, `Quota exceeded for resources: ['${name}'].`, 'OverQuota');
    }
    const made: [T, Create][] = [];
    try {
      for (const input of inputs) made.push([behaviour.create(call, input), input]);
    } catch (error) {
      for (const [row, input] of made) (behaviour.undo ?? behaviour.remove)(call, row, input);
      throw error;
    }
    return made.map(([row]) => view(call, row));
  }

  return {
    [`GET ${path}`]: (call) => ok(page(call, plural, list(call), (row) => view(call, row))),
    [`GET ${path}/:id`]: (call, id) => ok({ [name]: view(call, find(call, kind, id)) }),
    [`POST ${path}`](call) {
      const bulk = member(call.body, plural);
      if (!Array.isArray(bulk)) return created({ [name]: createAll(call, [member(call.body, name)])[0] });
      return bulk.length > 0 ? created({ [plural]: createAll(call, bulk) }) : fail(400, 'Resources required');
    },
    [`PUT ${path}/:id`](call, id) {
      const row = find(call, kind, id);
      const input = read(call, name, behaviour.updateInput, member(call.body, name));
      enforcePolicy(call, `update_${name}`, input, row);
      const fields = behaviour.update(call, row, input);
      return ok({ [name]: view(call, revise(call.region, table(call.region), row, fields)) });
    },
    [`DELETE ${path}/:id`](call, id) {
      const row = find(call, kind, id);
      enforcePolicy(call, `delete_${name}`, {}, row);
      behaviour.remove(call, row);
      return noContent;
    },
    ...tagRoutes(path, (call, id) => {
      requireExtension(call, 'standard-attr-tag');
      return find(call, kind, id);
    }),
  };
}
