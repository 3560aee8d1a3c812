import { createReadStream } from 'node:fs';
import { readBody, TooLargeError } from '../../runtime/body.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a directory',
};

/** Reads a file, or standard input for `-`. The limit also stops an endless pipe. */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  const stream = path === '-' ? process.stdin : createReadStream(path);
  try {
    return await readBody(stream, maxBytes);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const limit = maxBytes < 2 ** 20 ? `${maxBytes / 1024} KiB` : `${maxBytes / 2 ** 20} MiB`;
    const known = 'code' in error ? REASONS[String(error.code)] : undefined;
    const reason =
      error instanceof TooLargeError ? `it is larger than the limit of ${limit}` : (known ?? error.message);
    throw new Error(`cannot read ${inputName(path)}: ${reason}`, { cause: error });
  } finally {
    stream.destroy();
  }
}

export function inputName(path: string): string {
  return path === '-' ? 'standard input' : path;
}
