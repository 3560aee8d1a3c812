// What a project holds that has our mark, for the commands that show it.
import type { CloudResource, Kind, Mark } from '../../cloud/resource-kind.js';
import { withMark } from '../../cloud/ownership/mark.js';
import type { Project } from '../../cloud/project.js';
import { isClosedToUs, OpenStackError } from '../../openstack/errors.js';
import { progress } from './output.js';
import { call } from './session.js';

export interface Marked extends Mark {
  kind: Kind<CloudResource>;
  resource: CloudResource;
}

/** Lists them in an order in which they can be deleted. A service that the cloud lacks is skipped. */
export async function listMarked(project: Project): Promise<Marked[]> {
  const lists = project.allCaches().map(async ({ kind }) => {
    try {
      return (await kind.list(call)).flatMap((resource) => {
        const mark = kind.markOf(resource);
        return mark ? [{ ...mark, kind, resource }] : [];
      });
    } catch (error) {
      // Some clouds expose no more of Keystone than the login.
      const isKeystones =
        error instanceof OpenStackError && error.service === 'identity' && error.kind !== 'authentication';
      if (!isKeystones && !isClosedToUs(error)) throw error;
      if (isKeystones || error.kind === 'forbidden') progress(`warning: ${kind.noun}s are not shown: ${error.message}`);
      return [];
    }
  });
  return (await Promise.all(lists)).flat();
}

/** The name to show. A floating IP is shown by its address, and a server group's name without the mark. */
export function nameOf(resource: CloudResource): string {
  return 'floating_ip_address' in resource ? String(resource.floating_ip_address) : withMark(resource.name, undefined);
}

export function stateOf(resource: object): string {
  if ('provisioning_status' in resource) return String(resource.provisioning_status);
  return 'status' in resource ? String(resource.status) : '';
}
