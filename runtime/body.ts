import type { Readable } from 'node:stream';

export class TooLargeError extends Error {
  constructor(maxBytes: number) {
    super(`the body is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  }
}

/** Reads a stream to its end. Past `maxBytes` it stops reading, and leaves the stream for the caller to close. */
export function readBody(stream: Readable, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      chunks.push(chunk);
      if (size <= maxBytes) return;
      chunks.length = 0;
      stream.off('data', take).pause();
      reject(new TooLargeError(maxBytes));
    };
    stream.on('data', take).on('error', reject);
    stream.on('end', () => resolve(Buffer.concat(chunks)));
  });
}

/** Calls `onLine` for each whole line of a stream, until it ends or `onLine` throws. */
export async function readLines(
  stream: AsyncIterable<Buffer>,
  maxLineBytes: number,
  onLine: (line: string) => void,
): Promise<void> {
  let partial: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; start = end + 1, end = chunk.indexOf('\n', start)) {
      const tail = chunk.subarray(start, end);
      onLine((size > 0 ? Buffer.concat([...partial, tail]) : tail).toString());
      partial = [];
      size = 0;
    }
    if (start < chunk.length) partial.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > maxLineBytes) throw new TooLargeError(maxLineBytes);
  }
}
