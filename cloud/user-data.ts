import { gzipSync } from 'node:zlib';
import { UserError } from './user-error.js';

/** Nova takes 65,535 characters of base64. */
const MAX_BYTES = 49_149;

/** Returns base64. cloud-init unpacks gzip by itself; Ignition does not. */
export function encodeUserData(data: Buffer, format: string | undefined): string {
  if (data.length <= MAX_BYTES) return data.toString('base64');
  const isCloudInit = format !== 'ignition' && data.subarray(0, 64).toString().trimStart().startsWith('#');
  const packed = isCloudInit ? gzipSync(data, { level: 9 }) : undefined;
  if (packed && packed.length <= MAX_BYTES) return packed.toString('base64');
  throw new UserError(
    'InvalidBootstrapData',
    `the bootstrap data is ${data.length} bytes${packed ? `, and ${packed.length} when compressed` : ''}, ` +
      `but Nova takes at most ${MAX_BYTES}; move large files into the image, or fetch them at boot`,
  );
}
