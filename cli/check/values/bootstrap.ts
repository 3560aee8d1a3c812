import { valueAt } from '../../../api/json.js';
import { encodeUserData } from '../../../cloud/user-data.js';
import { UserError } from '../../../cloud/user-error.js';
import { whereIn, type Findings } from '../findings.js';
import { textAt, type Objects } from '../objects.js';

/** Checks that bootstrap data which is among the manifests fits into Nova's user data. */
export function checkBootstrapData(objects: Objects, namespace: string, name: string, findings: Findings): void {
  const secret = objects.get('Secret', namespace, name);
  if (!secret || valueAt(secret.object, 'sops')) return;
  const read = (key: string) => {
    const plain = textAt(secret.object, 'stringData', key);
    return plain === undefined ? Buffer.from(textAt(secret.object, 'data', key) ?? '', 'base64') : Buffer.from(plain);
  };
  try {
    encodeUserData(read('value'), read('format').toString());
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const field = textAt(secret.object, 'stringData', 'value') ? 'stringData' : 'data';
    findings.error(whereIn(secret, field, 'value'), error.message);
  }
}
