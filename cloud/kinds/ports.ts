import type { OpenStack } from '../../openstack/client.js';
import { OpenStackError } from '../../openstack/errors.js';
import { isServerPort, type Port } from '../../openstack/neutron.js';
import type { Call } from '../../openstack/session.js';
import { describe } from '../blockers.js';
import { MARK_KEY, parseMark } from '../ownership/mark.js';
import { UserError } from '../user-error.js';

/**
 * From 2026.2, Neutron lets only Nova delete a port that names a server. Nova leaves a port so if it cannot reach Neutron
 * while it deletes that server, and then we have to unbind it ourselves.
 */
export async function removePort(
  { neutron: { ports }, nova }: OpenStack,
  { id }: Port,
  call: Call,
): Promise<undefined> {
  try {
    await ports.remove(id, call);
  } catch (error) {
    const port = error instanceof OpenStackError && error.kind === 'forbidden' && (await ports.get(id, call));
    if (!port || !isServerPort(port)) throw error;
    const server = port.device_id ? await nova.servers.get(port.device_id, call) : undefined;
    const isAnothers = server && parseMark(server.metadata[MARK_KEY])?.owner !== parseMark(port.description)?.owner;
    if (isAnothers) {
      throw new UserError(
        'ResourceInUse',
        `${describe('port', port)} is attached to ${describe('server', server)}, which this cluster did not create; to detach it, run: openstack server remove port ${server.id} ${id}`,
      );
    }
    await ports.update(id, { device_id: '', device_owner: '' }, call);
    await ports.remove(id, call);
  }
}
