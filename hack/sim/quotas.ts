import { z } from 'zod';
import { ok, parse, requireAdmin, type Call, type Routes } from './call.js';

const quotaInput = z.object({ force: z.boolean().optional() }).catchall(z.int());

type Limits = Record<string, number>;

/** Every service sets quotas alike, under its own path and key. `check` may refuse limits that are not forced. */
export function quotaRoute(
  path: string,
  key: string,
  check?: (call: Call, projectId: string, limits: Limits) => void,
): Routes {
  return {
    [`PUT ${path}/:project`](call, projectId) {
      requireAdmin(call, 'update_quota');
      const { force, ...limits } = parse(quotaInput, call.body, key);
      if (!force) check?.(call, projectId, limits);
      Object.assign(call.region.account(projectId).quota, limits);
      return ok({ [key]: limits });
    },
  };
}
