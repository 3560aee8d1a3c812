import { readFile } from 'node:fs/promises';
import { createSecureContext, type SecureContext } from 'node:tls';

const REREAD_MS = 60_000;

/** As in Go, any certificate in `ca` is trusted, be it a root, an intermediate or the server's own. */
export function secureContextFor(pem: { ca?: string; cert?: string; key?: string }): SecureContext {
  return createSecureContext({ ...pem, allowPartialTrustChain: Boolean(pem.ca) });
}

/** The CA certificates of an API server. If they came from a file, it is read again to follow a rotation. */
export class CertificateAuthority {
  #ca: Promise<string | undefined>;
  #readAt = performance.now();

  constructor(private readonly source: { ca?: string; caFile?: string }) {
    this.#ca = Promise.resolve(source.ca);
  }

  current(): Promise<string | undefined> {
    const { caFile } = this.source;
    if (!caFile || performance.now() - this.#readAt < REREAD_MS) return this.#ca;
    this.#readAt = performance.now();
    const last = this.#ca;
    // A file that is being replaced may be missing or empty, and no CA at all would mean trusting the system's.
    this.#ca = readFile(caFile, 'utf8').then(
      (text) => (text.includes('-----END CERTIFICATE-----') ? text : last),
      () => last,
    );
    return this.#ca;
  }

  /** Makes the next request read the file again. */
  expire(): void {
    this.#readAt = -Infinity;
  }
}
