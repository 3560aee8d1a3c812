import type { z } from 'zod';
import { addedFields } from '../../api/added-fields.js';
import { scopesByKind } from '../../api/conversion/moves.js';
import { fieldOf } from '../../api/json.js';
import { type Kind, kinds } from '../../api/kinds.js';
import { clusterSpec } from '../../api/schema/cluster.js';
import { resolvedPort } from '../../api/schema/machine-status.js';
import { machineSpec } from '../../api/schema/machine.js';
import { port } from '../../api/schema/port.js';
import { identityRef, neutronRef, subnetRef } from '../../api/schema/references.js';
import { securityGroupRule } from '../../api/schema/security-groups.js';
import { condition, ownership } from '../../api/schema/status.js';
import { type OpenApiSchema, toOpenApi } from './openapi.js';

const SHARED: Record<string, z.ZodType> = {
  IdentityRef: identityRef,
  NeutronRef: neutronRef,
  SubnetRef: subnetRef,
  Port: port,
  SecurityGroupRule: securityGroupRule,
  Condition: condition,
  Ownership: ownership,
  ResolvedPort: resolvedPort,
};

const fingerprint = (schema: OpenApiSchema) => JSON.stringify(schema.properties);

/** What has a section of its own, and so is linked to instead of being repeated. */
const sections = new Map(
  Object.entries({ ...SHARED, 'OpenStackCluster spec': clusterSpec, 'OpenStackMachine spec': machineSpec }).map(
    ([title, schema]) => [fingerprint(toOpenApi(schema)), title],
  ),
);

const code = (value: unknown) => `\`${typeof value === 'string' && value ? value : JSON.stringify(value)}\``;
const asSchema = (node: OpenApiSchema['items']) =>
  typeof node === 'object' && !Array.isArray(node) ? node : undefined;

function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function typeOf(schema: OpenApiSchema): string {
  const section = sections.get(fingerprint(schema));
  const items = asSchema(schema.items);
  if (section) return `[${section}](#${section.toLowerCase().replaceAll(' ', '-')})`;
  if (items) return `list of ${typeOf(items)}`;
  if (schema.enum) return schema.enum.map(code).join(' or ');
  if (schema.additionalProperties) return 'map';
  if (schema.maxProperties === 1) return 'exactly one of';
  return String(schema.type === 'string' ? (schema.format ?? 'string') : schema.type);
}

function rowsOf(parent: OpenApiSchema, prefix = ''): string[][] {
  return Object.entries(parent.properties ?? {}).flatMap(([key, node]) => {
    const schema = asSchema(node) ?? {};
    const items = asSchema(schema.items);
    const required = parent.required?.includes(key) ? ', required' : '';
    const fallback = schema.default === undefined ? '' : ` Default: ${code(schema.default)}.`;
    const row = [code(prefix + key), typeOf(schema) + required, `${schema.description ?? ''}${fallback}`];
    if (key === 'deprecated' || sections.has(fingerprint(items ?? schema))) return [row];
    return [row, ...rowsOf(items ?? schema, `${prefix}${key}${items ? '[]' : ''}.`)];
  });
}

function section(title: string, schema: z.ZodType): string[] {
  const openApi = toOpenApi(schema);
  const note = openApi.maxProperties === 1 ? ['Give exactly one of `id` and `filter`.'] : [];
  return [`### ${title}`, ...note, table(['Field', 'Type', 'Meaning'], rowsOf(openApi))];
}

function chapter({ kind, description, apiVersion, shortName, namespaced, versions: [stored] }: Kind): string[] {
  const facts = [code(apiVersion), shortName && `short name ${code(shortName)}`, !namespaced && 'cluster-scoped'];
  return [
    `## ${kind}`,
    `${description} ${facts.filter(Boolean).join(', ')}.`,
    ...(stored ? section(`${kind} spec`, stored.spec) : []),
    ...(stored?.status ? section(`${kind} status`, stored.status) : []),
  ];
}

function movedFields(): string[][] {
  return ['OpenStackCluster', 'OpenStackMachine'].flatMap((kind) =>
    (scopesByKind.get(kind) ?? [])
      .filter(({ at }) => !at.includes('bastion'))
      .flatMap(({ at, moves }) =>
        moves.map(([v1beta1, v1beta2, negated]) => [
          kind,
          code(`${at}.${v1beta1}`),
          code(`${at}.${v1beta2}`) + (negated ? ', negated' : ''),
        ]),
      ),
  );
}

export function fieldReference(): string {
  return `${[
    '# Field reference',
    '<!-- Written by `npm run generate` from api/schema/. -->',
    'A field of a cluster, a machine or their templates is fixed once the object exists, unless it says otherwise or is a [reference that can still be corrected](../tasks/editing.md#correcting-a-reference). `kubectl explain` gives the same descriptions.',
    ...kinds.flatMap(chapter),
    '## Shared types',
    ...Object.entries(SHARED).flatMap(([title, schema]) => section(title, schema)),
    '## Added fields',
    "CAPO lacks these, and an [update by a client built on its types](../tasks/editing.md#replacing-a-whole-object) keeps them. In `v1beta1` it also lacks a cluster template's `spec.template.metadata`.",
    table(
      ['Kind', 'Field'],
      kinds.flatMap(({ kind, apiVersion }) => addedFields(kind, apiVersion).map((path) => [kind, code(fieldOf(path))])),
    ),
    '## v1beta1',
    'Clusters, machines and their templates are also served as `v1beta1`, with all of the fields above. These have other names there, in templates and the bastion too:',
    table(['Kind', 'v1beta1', 'v1beta2'], movedFields()),
    'In `v1beta1`, `status.failureDomains` is a map by name, and `status.ready` repeats `status.initialization.provisioned`.',
  ].join('\n\n')}\n`;
}
