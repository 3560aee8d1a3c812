import { z } from 'zod';
import { collection, text, wrapped } from './collection.js';
import type { Call, Session } from './session.js';

const applicationCredential = z.object({ id: z.string(), name: text, description: text, project_id: text });
export type ApplicationCredential = z.infer<typeof applicationCredential>;

export interface NewApplicationCredential {
  name: string;
  secret: string;
  description?: string;
  /** Default: all that the token has. */
  roles?: { name: string }[];
}

/** Those of the user who is logged in, in all of that user's projects. A secret in a reply is dropped. */
export function applicationCredentials(session: Session) {
  const service = 'identity';
  const singular = 'application_credential';
  const pathOf = async (call: Call) => ['users', (await session.user(call)).id, 'application_credentials'];
  const ofUser = async (call: Call) =>
    collection(session, { service, singular, path: await pathOf(call), schema: applicationCredential });
  return {
    list: async (call: Call) => (await ofUser(call)).list({}, call),
    get: async (id: string, call: Call) => (await ofUser(call)).get(id, call),
    remove: async (id: string, call: Call) => (await ofUser(call)).remove(id, call),
    async create(body: NewApplicationCredential, call: Call) {
      const request = { service, operation: `${singular}_create`, method: 'POST', path: await pathOf(call) } as const;
      const schema = wrapped(singular, applicationCredential);
      return session.fetch({ ...request, body: { [singular]: body }, secrets: [body.secret] }, schema, call);
    },
  };
}
