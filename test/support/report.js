import { resourceOf } from '#hack/lab/kinds.js';
import { never } from './planes.js';

const KINDS = ['OpenStackCluster', 'OpenStackFloatingIPPool', 'OpenStackMachine', 'Machine', 'Cluster'];
const MOST_OBJECTS = 6;
const LOG_LINES = 15;

function describeObject(kind, { metadata, status }) {
  const state = [status?.phase, metadata.deletionTimestamp && `deleting, held by ${metadata.finalizers}`];
  // Cluster API's own conditions are many, and repeat ours.
  const conditions = kind.startsWith('OpenStack') ? (status?.conditions ?? []) : [];
  return [
    `${kind} ${metadata.name} ${state.filter(Boolean).join(', ')}`,
    ...conditions.map(({ type, status, reason, message }) => `  ${type}=${status} ${reason} ${message}`),
  ];
}

/** What somebody would look at first after a failure: the objects' conditions, and the manager's last words on them. */
export async function report({ kube, namespace, manager }) {
  const lines = [`In namespace ${namespace}:`];
  for (const kind of KINDS) {
    const objects = await kube.list(resourceOf(kind), { namespace }, never);
    lines.push(...objects.slice(0, MOST_OBJECTS).flatMap((object) => describeObject(kind, object)));
  }
  const log = manager.log().trimEnd().split('\n');
  lines.push(manager.running ? 'Manager log:' : 'The manager is not running. Its log:');
  lines.push(...log.filter((line) => !manager.running || line.includes(namespace)).slice(-LOG_LINES));
  return lines.map((line) => `      | ${line}`).join('\n');
}
