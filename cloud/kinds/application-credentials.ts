import type { ApplicationCredential, NewApplicationCredential } from '../../openstack/application-credentials.js';
import type { OpenStack } from '../../openstack/client.js';
import { OpenStackError } from '../../openstack/errors.js';
import { deleteCommand, describe } from '../blockers.js';
import { parseMark, withMark } from '../ownership/mark.js';
import type { Kind } from '../resource-kind.js';
import { UserError } from '../user-error.js';

export const CREDENTIAL_KIND = 'applicationcredential';

const noun = 'application credential';

export function applicationCredentialKind(
  { applicationCredentials: api }: OpenStack,
  projectId: string,
): Kind<ApplicationCredential, NewApplicationCredential> {
  return {
    name: CREDENTIAL_KIND,
    noun,
    list: async (call) => (await api.list(call)).filter(({ project_id }) => project_id === projectId),
    get: (id, call) => api.get(id, call),
    create: (body, mark, call) => api.create({ ...body, description: withMark(body.description ?? '', mark) }, call),
    async remove(credential, call) {
      await api.remove(credential.id, call).catch((error: unknown) => {
        if (!(error instanceof OpenStackError) || error.kind !== 'forbidden') throw error;
        throw new UserError(
          'Forbidden',
          `cannot delete ${describe(noun, credential)}: ${error.message.replace(/\.$/, '')}; log in as its user with a password, and run: ${deleteCommand(noun, credential.id)}`,
        );
      });
      return undefined;
    },
    markOf: ({ description }) => parseMark(description),
  };
}
