import { z } from 'zod';
import type { Reply } from '../../proxy/exchange.js';
import { ok, parse, type Call } from '../call.js';
import { fail } from '../refusal.js';
import type { Server } from './model.js';

const request = z.strictObject({ length: z.int().min(-1).nullish() });

/** libvirt's driver reads no more of the log's end than this. */
const MAX_BYTES = 100 * 1024;

export function consoleOutput({ region, body }: Call, server: Server): Reply {
  const { length } = parse(request, body, 'os-getConsoleOutput');
  if (server.host === null) fail(409, `Instance ${server.id} is not ready`);
  const log = region.settings.consoleOf(server) ?? fail(404, 'Guest does not have a console available.');
  const lines = Buffer.from(log).subarray(-MAX_BYTES).toString('latin1').split('\n');
  const tail = length === 0 ? [] : lines.slice(-(length ?? lines.length));
  // Nova decodes the log as ASCII, and drops most control characters. The rest of a colour code stays.
  const ascii = tail.join('\n').replace(/[\x80-\xff]/g, '\uFFFD');
  return ok({ output: ascii.replace(/[^\t\n -\uFFFD]/g, '') });
}
