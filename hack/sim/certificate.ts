import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A new private CA, and a certificate for this address that it has signed. */
export async function createCertificate(address = '127.0.0.1'): Promise<{ ca: string; cert: string; key: string }> {
  const cwd = await mkdtemp(join(tmpdir(), 'simulated-cloud-'));
  const issue = (name: string, ...more: string[]): Promise<unknown> => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const certificate = ['-days', '30', '-subj', `/CN=simulated cloud ${name}`, '-out', `${name}.crt`];
    return promisify(execFile)('openssl', ['req', '-x509', ...key, ...certificate, ...more], { cwd });
  };
  const read = (name: string): Promise<string> => readFile(join(cwd, name), 'utf8');
  try {
    await issue('ca');
    await issue('server', '-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', `subjectAltName=IP:${address},DNS:localhost`);
    return { ca: await read('ca.crt'), cert: await read('server.crt'), key: await read('server.key') };
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
