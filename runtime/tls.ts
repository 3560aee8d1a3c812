import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:https';
import { join } from 'node:path';
import { createSecureContext, type SecureContextOptions, type SecureVersion } from 'node:tls';
import { messageOf } from './errors.js';
import type { Logger } from './log.js';

const RECHECK_MS = 1000;

export interface ServingTls {
  /** Holds `tls.crt` and `tls.key`. */
  certDirectory: string;
  minVersion?: SecureVersion;
  /** OpenSSL's names. */
  ciphers?: string[];
}

/** An HTTPS server that picks up a renewed certificate with the next connection. */
export function createTlsServer({ certDirectory, minVersion, ciphers }: ServingTls, log: Logger): Server {
  const read = (): SecureContextOptions => ({
    cert: readFileSync(join(certDirectory, 'tls.crt'), 'utf8'),
    key: readFileSync(join(certDirectory, 'tls.key'), 'utf8'),
    minVersion,
    ciphers: ciphers?.join(':'),
  });
  let current = read();
  let checkedAt = performance.now();
  const server = createServer(current);
  // Reading the files, rather than watching them, also follows the symbolic links that the kubelet swaps.
  return server.prependListener('connection', () => {
    if (performance.now() - checkedAt < RECHECK_MS) return;
    checkedAt = performance.now();
    try {
      const next = read();
      if (next.cert === current.cert && next.key === current.key) return;
      if (!next.cert || !next.key) throw new Error('a file is empty');
      createSecureContext(next);
      server.setSecureContext((current = next));
      log.info({ certDirectory }, 'loaded a renewed certificate');
    } catch (error) {
      log.warn({ certDirectory, error: messageOf(error) }, 'cannot load the new certificate; serving the old one');
    }
  });
}
