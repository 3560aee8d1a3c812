// This table says where fields are in each version. It serves both directions, and the paths in messages.
import { fieldOf, type JsonObject, objectsIn, type Path, put, putDeep, valueAt } from '../json.js';

/** A field's name in v1beta1, its path in v1beta2, and whether one is the opposite of the other. */
type Move = readonly [v1beta1: string, v1beta2: string, negated?: 'negated'];

/** The moves within each object found at a path, in which `[]` stands for every item. */
interface Scope {
  at: string;
  moves: readonly Move[];
}

const port: Move[] = [['disablePortSecurity', 'enablePortSecurity', 'negated']];

function machineSpec(at: string): Scope[] {
  return [
    {
      at,
      moves: [
        ['flavor', 'flavor.filter.name'],
        ['flavorID', 'flavor.id'],
      ],
    },
    { at: `${at}.ports[]`, moves: port },
  ];
}

function clusterSpec(at: string): Scope[] {
  return [
    {
      at,
      moves: [
        ['apiServerLoadBalancer', 'apiServer.managedLoadBalancer'],
        ['apiServerManagedVIP', 'apiServer.managedVIP'],
        ['apiServerFloatingIP', 'apiServer.floatingIP'],
        ['apiServerFixedIP', 'apiServer.fixedIP'],
        ['apiServerPort', 'apiServer.port'],
        ['disableAPIServerFloatingIP', 'apiServer.enableFloatingIP', 'negated'],
        ['disableExternalNetwork', 'enableExternalNetwork', 'negated'],
        ['networkMTU', 'managedNetwork.mtu'],
        ['disablePortSecurity', 'managedNetwork.enablePortSecurity', 'negated'],
        ['externalRouterIPs', 'managedRouter.externalIPs'],
      ],
    },
    { at: `${at}.managedSecurityGroups`, moves: [['allNodesSecurityGroupRules', 'clusterNodesSecurityGroupRules']] },
    ...machineSpec(`${at}.bastion.spec`),
  ];
}

export const scopesByKind = new Map<unknown, Scope[]>([
  [
    'OpenStackCluster',
    [
      ...clusterSpec('spec'),
      { at: 'status', moves: [['apiServerLoadBalancer', 'apiServerManagedLoadBalancer']] },
      { at: 'status.bastion.resolved.ports[]', moves: port },
    ],
  ],
  ['OpenStackClusterTemplate', clusterSpec('spec.template.spec')],
  ['OpenStackMachine', [...machineSpec('spec'), { at: 'status.resolved.ports[]', moves: port }]],
  ['OpenStackMachineTemplate', machineSpec('spec.template.spec')],
]);

function objectsAt(root: JsonObject, at: string): JsonObject[] {
  return at
    .split('.')
    .reduce(
      (parents, step) =>
        parents.flatMap((parent) => objectsIn(step.endsWith('[]') ? parent[step.slice(0, -2)] : [parent[step]])),
      [root],
    );
}

/**
 * Moves fields in place. Server-side apply also converts objects that it has half pruned, so any field may be missing,
 * and a null, which stands for an emptied object that the applier still wants, must move like any other value.
 */
export function moveFields(object: JsonObject, target: 'v1beta1' | 'v1beta2'): void {
  for (const { at, moves } of scopesByKind.get(object.kind) ?? []) {
    for (const parent of objectsAt(object, at)) {
      // All are read first, because `flavor` is both a source and a destination.
      const found = moves.map(([v1beta1, v1beta2, negated]) => {
        const [from, to] = target === 'v1beta2' ? [v1beta1, v1beta2] : [v1beta2, v1beta1];
        const source = from.split('.');
        const value = valueAt(parent, ...source);
        return { source, to, value: negated && typeof value === 'boolean' ? !value : value };
      });
      for (const { source } of found) put(parent, source[0] ?? '', undefined);
      for (const { to, value } of found) if (value !== undefined) putDeep(parent, to.split('.'), value);
    }
  }
}

/** Where a field of v1beta2 is in v1beta1. */
export function pathInV1beta1(kind: string, path: Path): Path {
  for (const { at, moves } of scopesByKind.get(kind) ?? []) {
    const start = at.replaceAll('[]', '.0').split('.').length;
    for (const [v1beta1, v1beta2] of moves) {
      const end = start + v1beta2.split('.').length;
      if (fieldOf(path.slice(0, end)) === `${at}.${v1beta2}`)
        return [...path.slice(0, start), v1beta1, ...path.slice(end)];
    }
  }
  return path;
}
