// What OpenStack's default policy forbids a project's member. Only warnings, since no request shows a cloud's own policy.
import type { Path } from '../../../api/json.js';
import { warning, type Problem } from '../problems.js';
import type { KnownNetwork } from './networks.js';

const ASK = "ask the cloud's operator whether you may";

export function forAdministrators(path: Path, action: string, otherwise = 'remove the field'): Problem {
  return warning(path, `by default only an administrator may ${action}; ${ASK}, or ${otherwise}`);
}

export function forNetworkOwner(path: Path, { title }: KnownNetwork, action: string, otherwise = 'remove the field') {
  const message = `${title} is another project's, and by default Neutron lets only its owner ${action}`;
  return warning(path, `${message}; ${ASK}, or ${otherwise}`);
}

/** A project sees an external network whether or not it is shared. */
export function* portCreationProblems(path: Path, network: KnownNetwork): Iterable<Problem> {
  if (!network.own && !network.shared)
    yield forNetworkOwner(path, network, 'create ports on it, as it is not shared', 'use another network');
}
