import { z } from 'zod';
import { ok, parse, requireAdmin, type Routes } from './call.js';

const limits = z.record(z.string(), z.int());

/** Every service sets quotas alike, under its own path and key. */
export function quotaRoute(path: string, key: string): Routes {
  return {
    [`PUT ${path}/:project`](call, projectId) {
      requireAdmin(call, 'update_quota');
      const given = parse(limits, call.body, key);
      Object.assign(call.region.account(projectId).quota, given);
      return ok({ [key]: given });
    },
  };
}
