// Reads JSON from a server that a tenant may have chosen.
import type { Readable } from 'node:stream';
import { readBody } from './body.js';
import { LimitError } from './quota.js';
import type { Tenant } from './tenant.js';

/** Up to this size a reply is not charged, so that the answer to a write is not lost for lack of room. */
export const SMALL_REPLY_BYTES = 64 * 1024;
/** The least memory that a buffer takes, however little it holds. */
const CHUNK_BYTES = 256;
const VALUE_BYTES = 16;
const MAX_VALUES = 2_000_000;
const MAX_OBJECTS = 250_000;
const MAX_KEYS = 10_000;

export interface ReplyBody {
  text: string;
  /** About how much memory it takes once it is parsed. */
  parsedBytes: number;
}

/** Large replies wait in the tenant's CPU queue, so parse the text at once. After an error, close the stream. */
export async function readReply(stream: Readable, maxBytes: number, tenant?: Tenant): Promise<ReplyBody> {
  let refuse: (error: unknown) => void = () => undefined;
  let cancelParse: (() => void) | undefined;
  const reservation = tenant?.reserveForReplies((error) => refuse(error));
  try {
    return await new Promise<ReplyBody>((resolve, reject) => {
      refuse = reject;
      const charge = (bytes: number): void => {
        if (bytes > SMALL_REPLY_BYTES) reservation?.resize(bytes - SMALL_REPLY_BYTES);
      };
      let received = 0;
      readBody(stream, maxBytes, (chunk) => charge((received += Math.max(chunk.length, CHUNK_BYTES))))
        .then((json) => {
          const parsedBytes = json.length + VALUE_BYTES * countValues(json);
          charge(parsedBytes);
          const handOver = (): void => resolve({ text: json.toString(), parsedBytes });
          if (tenant && parsedBytes > SMALL_REPLY_BYTES) cancelParse = tenant.queueParse(handOver);
          else handOver();
        })
        .catch(reject);
    });
  } finally {
    cancelParse?.();
    reservation?.release();
  }
}

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\,:[{}');

/** Counts before parsing, since a few megabytes of tiny values become gigabytes of objects and validation errors. */
function countValues(json: Buffer): number {
  const outerKeys: number[] = [];
  let keys = 0;
  let values = 0;
  let objects = 0;
  for (let i = 0; i < json.length; i++) {
    const byte = json[i];
    if (byte === QUOTE) {
      for (i++; i < json.length && json[i] !== QUOTE; i++) if (json[i] === BACKSLASH) i++;
    } else if (byte === COLON) {
      if (++keys > MAX_KEYS) throw new LimitError(`an object in the body has more than the limit of ${MAX_KEYS} keys`);
    } else if (byte === CLOSE_MAP) {
      keys = outerKeys.pop() ?? 0;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_MAP) {
      if (++values > MAX_VALUES) throw new LimitError(`the body has more than the limit of ${MAX_VALUES} values`);
      if (byte !== OPEN_MAP) continue;
      if (++objects > MAX_OBJECTS) throw new LimitError(`the body has more than the limit of ${MAX_OBJECTS} objects`);
      outerKeys.push(keys);
      keys = 0;
    }
  }
  return values;
}
