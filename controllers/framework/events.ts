import { deleteCommand, describe } from '../../cloud/blockers.js';
import type { ResourceEvent } from '../../cloud/ownership/resource-finder.js';
import type { CloudResource, Kind } from '../../cloud/resource-kind.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import type { Dependencies } from './dependencies.js';

/** These come and go with a server, whose own events say enough. */
const LOGGED_ONLY = new Set(['port', 'trunk']);

/** Records what has happened to one of an object's cloud resources. */
export function recordResourceEvent(
  { events, log }: Dependencies,
  object: KubeObject,
  { event, kind, resource }: { event: ResourceEvent; kind: Kind<CloudResource>; resource: CloudResource },
): void {
  const subject = describe(kind.noun, resource);
  if (event === 'Duplicate' || event === 'Copy') {
    const advice =
      event === 'Copy'
        ? `it may be a restored backup, so it is never changed or deleted; if it is not needed, run: ${deleteCommand(kind.noun, resource.id)}`
        : 'it is not used, and is deleted with this object';
    events.warning(object, 'DuplicateResource', `${subject} also has this object's mark; ${advice}`);
  } else if (event === 'Recreated') {
    events.normal(object, 'Repaired', `A ${kind.noun} had been deleted; created ${subject} in its place`);
  } else if (event === 'LeftBehind') {
    events.normal(object, event, `Left ${subject} behind`);
  } else if (LOGGED_ONLY.has(kind.name)) {
    log.debug({ kind: object.kind, object: keyOf(object.metadata), reason: event }, `${event} ${subject}`);
  } else {
    events.normal(object, event, `${event} ${subject}`);
  }
}
