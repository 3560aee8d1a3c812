import { UserError } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import { snapshotKind } from '../../cloud/workload/leftovers.js';
import { detachSubnet } from '../../controllers/cluster/detach-subnet.js';
import { OpenStackError } from '../../openstack/errors.js';
import { isMonitorPort, isRouterInterface } from '../../openstack/neutron.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { nameOf } from '../shared/marked.js';
import { progress } from '../shared/output.js';
import { call } from '../shared/session.js';
import type { Orphan } from './find.js';

const DELETE_TIMEOUT_MS = 10 * 60_000;
const POLL_MS = 1000;

/** Deletes the resources kind by kind, dependants first. Returns the reason for each id that was not deleted. */
export async function removeOrphans(project: Project, toDelete: Orphan[]): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  const attempt = async ({ resource }: Orphan, work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof OpenStackError || error instanceof UserError)) throw error;
      failures.set(resource.id, error.message);
    }
  };
  const remove = async ({ kind, resource }: Orphan): Promise<void> => {
    if (await removeAndWait(kind, resource.id)) progress(`Deleted ${kind.noun} ${nameOf(resource)} (${resource.id}).`);
    else failures.set(resource.id, `still there after ${DELETE_TIMEOUT_MS / 60_000} minutes`);
  };
  const { routers, subnets } = project.caches;
  for (const kind of [snapshotKind(project.api), ...project.allCaches().map((cache) => cache.kind)]) {
    if (kind === routers.kind) {
      for (const subnet of toDelete.filter((each) => each.kind === subnets.kind))
        await attempt(subnet, () => detach(project, subnet.resource.id));
    }
    const next = toDelete.filter((each) => each.kind.noun === kind.noun && !failures.has(each.resource.id));
    await Promise.all(next.map((orphan) => attempt(orphan, () => remove(orphan))));
  }
  return failures;
}

async function removeAndWait(kind: Orphan['kind'], id: string): Promise<boolean> {
  const end = systemClock.now() + DELETE_TIMEOUT_MS;
  while (systemClock.now() < end) {
    const current = await kind.get(id, call);
    if (!current || !(await kind.remove(current, call))) return true;
    await sleep(systemClock, POLL_MS, call.signal);
  }
  return false;
}

/** A router's interface and OVN's monitor port carry no mark: they belong to the subnet, and keep it from being deleted. */
async function detach(project: Project, subnetId: string): Promise<void> {
  const { neutron } = project.api;
  const subnet = await neutron.subnets.get(subnetId, call);
  if (!subnet) return;
  for (const port of await neutron.ports.list({ network_id: subnet.network_id }, call)) {
    if (isMonitorPort(port, subnet)) await neutron.ports.remove(port.id, call);
    if (isRouterInterface(port) && port.fixed_ips.some(({ subnet_id }) => subnet_id === subnetId))
      await detachSubnet(project, port.device_id, subnet, call);
  }
}
