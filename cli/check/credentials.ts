import type { IdentityRef, IdentitySpec } from '../../api/index.js';
import { valueAt } from '../../api/json.js';
import { readManifest } from '../../api/validate.js';
import { UserError } from '../../cloud/user-error.js';
import { CLOUDS_KEY, configFromSecret } from '../../controllers/credentials/secret.js';
import { selects } from '../../controllers/credentials/selector.js';
import type { CloudConfig } from '../../openstack/config.js';
import { labelsOf, textAt, type Objects } from './objects.js';

/** The credentials that an `identityRef` leads to, if they are among the manifests and not encrypted. */
export function configFromManifests(objects: Objects, namespace: string, ref: IdentityRef): CloudConfig | undefined {
  const secretRef =
    ref.type === 'Secret' ? { namespace, name: ref.name } : secretOfIdentity(objects, namespace, ref.name);
  const secret = secretRef && objects.get('Secret', secretRef.namespace, secretRef.name)?.object;
  if (!secretRef || !secret || valueAt(secret, 'sops')) return undefined;

  const data = [CLOUDS_KEY, 'cacert'].map((key): [string, string] => {
    const plain = textAt(secret, 'stringData', key);
    return [key, plain === undefined ? (textAt(secret, 'data', key) ?? '') : Buffer.from(plain).toString('base64')];
  });
  const unencoded = data.find(([, value]) => !/^[A-Za-z0-9+/=\s]*$/.test(value));
  if (unencoded) {
    throw new UserError(
      'CredentialsInvalid',
      `data.${unencoded[0]} of Secret ${secretRef.name} is not base64; plain text goes under stringData`,
    );
  }
  const metadata = { ...secretRef, uid: '', resourceVersion: '' };
  return configFromSecret({ apiVersion: 'v1', kind: 'Secret', metadata, data: Object.fromEntries(data) }, ref);
}

function secretOfIdentity(objects: Objects, namespace: string, name: string): IdentitySpec['secretRef'] | undefined {
  const identity = readManifest(objects.get('OpenStackClusterIdentity', '', name)?.object);
  if (identity?.kind !== 'OpenStackClusterIdentity') return undefined;
  const written = objects.get('Namespace', '', namespace);
  const labels = { ...labelsOf(written?.object), 'kubernetes.io/metadata.name': namespace };
  if (!written || selects(identity.spec.namespaceSelector, labels)) return identity.spec.secretRef;
  throw new UserError(
    'CredentialsNotAllowed',
    `the namespaceSelector of OpenStackClusterIdentity ${name} does not select namespace ${namespace}`,
  );
}
