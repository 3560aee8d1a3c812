import type { IdentityRef } from '../../api/index.js';
import { UserError } from '../../cloud/user-error.js';
import { CloudConfigError, readCloudConfig, type CloudConfig } from '../../openstack/config.js';
import { keyOf } from '../../runtime/objects.js';
import { secretValue, type Secret } from '../kubernetes/other-kinds.js';

export const CLOUDS_KEY = 'clouds.yaml';

/** `fallbackCa` is used when the Secret's `cacert` is absent or blank. */
export function configFromSecret(secret: Secret, { cloudName, region }: IdentityRef, fallbackCa?: string): CloudConfig {
  const own = secretValue(secret, 'cacert')?.toString();
  try {
    const cloudsYaml = secretValue(secret, CLOUDS_KEY) ?? '';
    return readCloudConfig({ cloudsYaml, cloudName, region, cacert: own?.trim() ? own : fallbackCa });
  } catch (error) {
    if (!(error instanceof CloudConfigError)) throw error;
    throw new UserError('CredentialsInvalid', `Secret ${keyOf(secret.metadata)}: ${error.message}`);
  }
}
