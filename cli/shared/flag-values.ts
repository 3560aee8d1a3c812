import { getCiphers, type SecureVersion } from 'node:tls';
import { InvalidArgumentError } from 'commander';
import type { Address } from '../../runtime/server.js';

// Flag values as Go programs read them, so that arguments written for CAPO mean the same here.

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+\.?\d*|\.\d+)(ns|us|ms|s|m|h)/g;
/** Timers overflow at about 24.8 days. */
const MAX_DURATION_HOURS = 500;

const TLS_VERSIONS = new Map<string, SecureVersion>([
  ['VersionTLS10', 'TLSv1'],
  ['VersionTLS11', 'TLSv1.1'],
  ['VersionTLS12', 'TLSv1.2'],
  ['VersionTLS13', 'TLSv1.3'],
]);

export function parseBoolean(text: string): boolean {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  if (/^(0|f|F|false|False|FALSE)$/.test(text)) return false;
  throw new InvalidArgumentError('Use true or false.');
}

/** In milliseconds. */
export function parseDuration(written: string): number {
  const text = written.replace(/[µμ]/g, 'u');
  const parts = [...text.matchAll(DURATION_PART)];
  if (!text || parts.map(([part]) => part).join('') !== text)
    throw new InvalidArgumentError('Use a duration such as 500ms, 15s or 1h30m.');
  const ms = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  if (ms < 1 || ms > MAX_DURATION_HOURS * 3_600_000)
    throw new InvalidArgumentError(`Use a duration from 1ms to ${MAX_DURATION_HOURS}h.`);
  return ms;
}

export function integerIn(min: number, max: number): (text: string) => number {
  return (text) => {
    // Commander leaves the sign of `-v=2` in the value.
    const value = /^=?-?\d+$/.test(text) ? Number(text.replace('=', '')) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
  };
}

/** `false` switches the server off. */
export function parseAddress(text: string): Address | false {
  if (text === '0' || text === '') return false;
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (!port || Number(port) > 65535) throw new InvalidArgumentError('Use HOST:PORT or :PORT, or 0 for no server.');
  return { host: bracketed ?? (host || undefined), port: Number(port) };
}

export function parseName(text: string): string {
  if (text.length <= 253 && text.split('.').every((part) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(part))) return text;
  throw new InvalidArgumentError('Use lower-case letters, digits, "-" and ".".');
}

export function parseNamespace(text: string): string {
  if (/^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$/.test(text)) return text;
  throw new InvalidArgumentError('Use the name of one namespace.');
}

export function parseLabelValue(text: string): string {
  if (/^([a-z0-9]([-\w.]{0,61}[a-z0-9])?)?$/i.test(text)) return text;
  throw new InvalidArgumentError('Use a label value: up to 63 letters, digits, "-", "_" and ".".');
}

export function parseTlsVersion(text: string): SecureVersion {
  const version = TLS_VERSIONS.get(text);
  if (version) return version;
  throw new InvalidArgumentError(`Use one of ${[...TLS_VERSIONS.keys()].join(', ')}.`);
}

/** Converts IANA's names to OpenSSL's. As in Go, the list does not restrict TLS 1.3. */
export function parseCipherSuites(text: string, earlier: string[] = []): string[] {
  const known = getCiphers();
  const ciphers = [...earlier];
  for (const suite of text.split(',').filter(Boolean)) {
    const name = suite
      .replace(/^TLS_(RSA_WITH_|(?=ECDHE))/, '')
      .replace(/WITH_|CBC_|(?<=AES)_|(?<=POLY1305)_SHA256/g, '')
      .replaceAll('_', '-');
    if (known.includes(name.toLowerCase())) ciphers.push(name);
    else if (!known.includes(suite.toLowerCase()))
      throw new InvalidArgumentError(`${suite} is unknown, or too weak for Node.js to offer.`);
  }
  return ciphers;
}
