import { applicationCredentials } from './application-credentials.js';
import { cinder } from './cinder.js';
import { glance } from './glance.js';
import { neutron } from './neutron.js';
import { nova } from './nova.js';
import { octavia } from './octavia.js';
import type { Session } from './session.js';

/** Clients for all services, which share one login. A service that is never called need not be in the catalogue. */
export function openStack(session: Session) {
  return {
    nova: nova(session),
    neutron: neutron(session),
    glance: glance(session),
    cinder: cinder(session),
    octavia: octavia(session),
    applicationCredentials: applicationCredentials(session),
  };
}
export type OpenStack = ReturnType<typeof openStack>;
