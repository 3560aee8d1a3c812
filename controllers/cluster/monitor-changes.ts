// What has to change for a pool's health monitor to be as the spec has it.
import type { PoolWithParts } from '../../cloud/cache/load-balancer-parts.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import { monitorBody, monitorSettings, READYZ_PROBE, READYZ_SUFFIX, wantsReadyz } from './listener-plan.js';
import { isInError, isUnsupported, replacement, type Change } from './load-balancer-changes.js';
import type { ClusterScope } from './scope.js';

export function monitorChanges(
  scope: ClusterScope,
  { provider }: LoadBalancer,
  pool: PoolWithParts,
  port: number,
): Change[] {
  const { context, project, call, names } = scope;
  const { monitors } = project.api.octavia;
  const { spec } = context.object;
  const { id, monitor } = pool;
  const readyz = wantsReadyz(spec, provider, port);
  if (!monitor) {
    const body = { ...monitorBody(names.listener(port) + (readyz ? READYZ_SUFFIX : ''), spec), pool_id: id };
    const make = () => (readyz ? createReadyzMonitor(scope, body) : monitors.create(body, call));
    const message = `Pool ${id} on port ${port} had no health monitor; created one`;
    return [{ what: `a health monitor on port ${port}`, make, message }];
  }
  if (isInError(monitor)) return [replacement(scope, monitors, 'health monitor', monitor)];
  // Octavia cannot change a monitor's type. Until there is a new one, every member takes traffic.
  if (readyz !== monitor.name.endsWith(READYZ_SUFFIX)) {
    const message = `Health monitor ${monitor.id} on port ${port} had another probe than the spec's; deleted it, to create it again`;
    return [{ what: `another probe on port ${port}`, make: () => monitors.remove(monitor.id, call), message }];
  }

  const settings = { ...monitorSettings(spec), ...(readyz && monitor.type === 'HTTPS' && READYZ_PROBE) };
  const differs = !sameJson({ ...monitor, ...settings }, monitor);
  if (!differs && !isPending(monitor)) return [];
  const make = () => monitors.update(monitor.id, settings, call);
  const message = differs
    ? `Health monitor ${monitor.id} on port ${port} had other settings; set the spec's`
    : undefined;
  return [{ what: `monitor settings on port ${port}`, make, message }];
}

/** A provider that refuses HTTPS gets the TCP monitor of `body`. */
async function createReadyzMonitor({ project, call }: ClusterScope, body: object): Promise<void> {
  const { monitors } = project.api.octavia;
  try {
    await monitors.create({ ...body, type: 'HTTPS', ...READYZ_PROBE }, call);
  } catch (error) {
    if (!isUnsupported(error)) throw error;
    await monitors.create(body, call);
  }
}
