// What can be done to each kind of cloud resource behind the manager's back, and what the manager must then do. The
// sweep in test/faults/damage.test.js runs all of these on the simulated cloud, and test/e2e/damage.test.js runs those
// that are marked `onLab` on a real one.
//
// Each kind has an entry for each of WAYS. That is either a text which says why there is no such damage, or a list of
// cases. A case has `harm(c)`, where `c` is the cloud of project.js, and one of these:
//
// - `repaired(c)`: tells whether the damage is undone. There must also be an event.
// - `named`: the object, the condition that must turn False, and `about(c)` for what its message must hold. With
//   `mend(c)`, the condition must be True again after that. Without, the damage is for good.
// - `warned`: the reason of a Warning event.
// - `refused`: the cloud must refuse the harm while the cluster is using the resource.
//
// `features` are those that the cluster needs for the case, besides the usual ones.

import { LOAD_BALANCER_CASES } from './load-balancer-cases.js';
import { NETWORK_CASES } from './network-cases.js';
import { SERVER_CASES } from './server-cases.js';
import { WORKLOAD_CASES } from './workload-cases.js';

export const WAYS = ['deleted', 'detached', 'edited', 'disabled', 'in ERROR'];

export const DAMAGE = { ...SERVER_CASES, ...NETWORK_CASES, ...LOAD_BALANCER_CASES, ...WORKLOAD_CASES };

/** The cases of one kind, each with its `title`. `endpoint` is how the cluster must expose its API for that case. */
export function casesOf(kind) {
  return WAYS.flatMap((way) => {
    const entry = DAMAGE[kind]?.[way];
    if (!entry) throw new Error(`nothing says what happens when one of the ${kind} is ${way}`);
    if (typeof entry === 'string') return [];
    const title = ({ what }) => `${kind} ${way}${what ? ` (${what})` : ''}`;
    return entry.map((each) => ({ endpoint: 'load balancer', ...each, title: title(each) }));
  });
}
