import { UserError } from '../../cloud/user-error.js';
import { encodeUserData } from '../../cloud/user-data.js';
import { secrets, secretValue } from '../kubernetes/other-kinds.js';
import { waiting, type OrWait } from '../framework/result.js';
import type { MachineScope } from './scope.js';

const POLL_MS = 2000;

/** Read when needed and never kept. */
export async function bootstrapData({
  deps,
  machine,
  call,
}: MachineScope): Promise<OrWait<{ userData: string; secrets: string[] }>> {
  const name = machine.spec.bootstrap?.dataSecretName;
  const secret = name
    ? await deps.kube.get(secrets, { namespace: machine.metadata.namespace, name }, call.signal)
    : undefined;
  if (!secret) {
    const message = `waiting for Secret ${name ?? ''}, which holds the bootstrap data`;
    return { wait: waiting('WaitingForBootstrapData', message, POLL_MS) };
  }
  const value = secretValue(secret, 'value');
  if (!value)
    throw new UserError(
      'InvalidBootstrapData',
      `Secret ${secret.metadata.name} has no key "value"; put the bootstrap data there`,
    );
  const userData = encodeUserData(value, secretValue(secret, 'format')?.toString());
  return { value: { userData, secrets: [userData, value.toString()] } };
}
