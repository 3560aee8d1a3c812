import { ok, type Call, type Routes } from '../call.js';
import { quotaRoute } from '../quotas.js';
import { fail } from '../refusal.js';
import { extensions, hasExtension } from './extensions.js';
import { floatingIPRoutes } from './floating-ips.js';
import { groupRoutes } from './groups.js';
import { networkRoutes } from './networks.js';
import { portRoutes } from './ports.js';
import { routerRoutes } from './routers.js';
import { trunkRoutes } from './trunks.js';

const extensionView = (alias: string): object => ({ alias, name: alias, description: '', links: [] });

function usage(call: Call, projectId: string): [string, { limit: number; used: number; reserved: number }][] {
  const { region } = call;
  if (!call.admin && projectId !== call.projectId)
    fail(403, 'Only admin is authorized to access quotas for another tenant');
  const tables = {
    network: region.networks,
    subnet: region.subnets,
    router: region.routers,
    port: region.ports,
    trunk: region.trunks,
    floatingip: region.floatingIPs,
    security_group: region.securityGroups,
    security_group_rule: region.rules,
  };
  return Object.entries(tables).map(([name, table]) => [
    name,
    { limit: region.limit(projectId, name), used: table.count('project_id', projectId), reserved: 0 },
  ]);
}

function checkAgainstUsage(call: Call, projectId: string, limits: Record<string, number>): void {
  if (!hasExtension(call.region, 'quota-check-limit-default')) return;
  for (const [name, { used }] of usage(call, projectId)) {
    const limit = limits[name] ?? -1;
    if (limit >= 0 && limit < used) {
      fail(400, `Quota limit ${limit} for ${name} must be greater than or equal to already used ${used}`);
    }
  }
}

const details: Routes[string] = (call, projectId) => ok({ quota: Object.fromEntries(usage(call, projectId)) });

export const neutronRoutes: Routes = {
  ...portRoutes,
  ...networkRoutes,
  ...routerRoutes,
  ...groupRoutes,
  ...floatingIPRoutes,
  ...trunkRoutes,
  'GET /extensions': ({ region }) => ok({ extensions: extensions(region).map(extensionView) }),
  'GET /extensions/:alias': ({ region }, alias) =>
    extensions(region).includes(alias)
      ? ok({ extension: extensionView(alias) })
      : fail(404, `Extension with alias ${alias} does not exist`),
  'GET /quotas/:project': (call, projectId) =>
    ok({ quota: Object.fromEntries(usage(call, projectId).map(([name, { limit }]) => [name, limit])) }),
  'GET /quotas/:project/details': details,
  'GET /quotas/:project/details.json': details,
  ...quotaRoute('/quotas', 'quota', checkAgainstUsage),
};
