import { KINDS } from '#hack/sim/resources.js';

const TABLES = [...KINDS, 'deletedServers'];

const UUID = /[0-9a-f]{8}-[0-9a-f-]{27}/g;
/** Keystone's ids, and the random part of the names of a workload cluster and of its credential. */
const HEX = /[0-9a-f]{24,}(-[0-9a-f]{12})?/g;

function rowOf({ state }, id) {
  for (const table of TABLES) if (state[table].get(id)) return state[table].get(id);
}

/** What tells a resource from its neighbours in every run alike. */
function label(cloud, row) {
  if (row?.security_group_id) return label(cloud, rowOf(cloud, row.security_group_id));
  return (row?.name || row?.description || '')
    .replace(/ ?capo-ts:v1:\w+:/, ' ')
    .replace(/k8s-cluster(api-cluster)?-|Created by [\w-]+ /, '')
    .replace(UUID, '')
    .trim();
}

/**
 * Names a write so that the same one is recognised in another run, as in `network PUT /ports/cp-0/tags`. `ids` are the
 * cloud resources in its path.
 */
export function describeWrite({ service, method, path, route, body }, { cloud, namespace }) {
  if (service === 'kubernetes') {
    const isEvent = route.startsWith('/events');
    return {
      isEvent,
      isCreate: method === 'POST' && !isEvent,
      ids: [],
      name: `${service} ${method} ${isEvent ? '/events' : path.split(`/${namespace}`).at(-1)}`,
    };
  }
  const ids = path.match(UUID) ?? [];
  const isCreate = method === 'POST' && !/\/(metadata|action)$/.test(path);
  const made = isCreate ? ` ${label(cloud, [Object.values(body)[0]].flat()[0])}` : '';
  const where = decodeURIComponent(path).replace(UUID, (id) => label(cloud, rowOf(cloud, id)) || '{id}');
  return {
    isCreate,
    ids,
    name: `${service} ${method} ${where}${made}`.replaceAll(`${namespace}-`, '').replace(HEX, '{id}'),
  };
}
