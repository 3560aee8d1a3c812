import type { Readable } from 'node:stream';
import { asError } from './errors.js';
import { LimitError } from './quota.js';

export class TooLargeError extends LimitError {
  constructor(maxBytes: number) {
    super(`the body is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  }
}

/**
 * Reads a stream to its end. Past `maxBytes`, or if `onChunk` throws, it stops reading and leaves the stream for the
 * caller to close.
 */
export function readBody(stream: Readable, maxBytes: number, onChunk?: (chunk: Buffer) => void): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): void => {
      try {
        size += chunk.length;
        if (size > maxBytes) throw new TooLargeError(maxBytes);
        onChunk?.(chunk);
        chunks.push(chunk);
      } catch (error) {
        chunks.length = 0;
        stream.off('data', take).pause();
        reject(asError(error));
      }
    };
    stream.on('data', take).on('error', reject);
    stream.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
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
