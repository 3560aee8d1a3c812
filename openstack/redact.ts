import { isUtf8 } from 'node:buffer';
import { unescape as unescapeUrl } from 'node:querystring';

const MAX_LENGTH = 600;
const MAX_EXAMINED = 4096;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/**
 * Makes a cloud's message fit for a log or a condition: one short line without `secrets`. Clouds echo requests
 * truncated and escaped for Python, JSON, HTML or a URL, so we undo the escapes and remove any recognisable piece.
 */
export function redact(text: string, secrets: readonly string[]): string {
  const plain = unescaped(shorten(text, MAX_EXAMINED));
  const hidden = new Uint8Array(plain.length);
  for (const secret of secrets) {
    // A web form writes a space as a plus.
    for (const form of new Set([secret, secret.replaceAll(' ', '+')])) hide(plain, unescaped(form), hidden);
    hide(plain, Buffer.from(secret).toString('base64'), hidden);
  }
  // A server's fault may quote a token that we have long forgotten.
  for (const { 0: token, index } of plain.matchAll(/gAAAAA[\w=-]{16,}/g)) hidden.fill(1, index, index + token.length);

  let result = '';
  for (let index = 0; index < plain.length; index++) {
    if (!hidden[index]) result += plain.charAt(index);
    else if (!hidden[index - 1]) result += '[redacted]';
  }
  return shorten(result, MAX_LENGTH);
}

function hide(text: string, secret: string, hidden: Uint8Array): void {
  // Bootstrap data shares short strings, such as the cluster's name, with harmless messages.
  const width = Math.min(secret.length, secret.length > 512 ? 12 : 8);
  if (width === 0) return;

  const places = new Map<string, number[]>();
  for (let start = 0; start + width <= text.length; start++) {
    const piece = text.slice(start, start + width);
    const starts = places.get(piece);
    if (starts) starts.push(start);
    else places.set(piece, [start]);
  }
  for (let start = 0; start + width <= secret.length; start++) {
    const piece = secret.slice(start, start + width);
    for (const place of places.get(piece) ?? []) hidden.fill(1, place, place + width);
    places.delete(piece);
  }
}

function unescaped(text: string): string {
  let result = text;
  // Each layer between the service and us may have escaped it again.
  for (let layer = 0; layer < 4; layer++) {
    result = result
      .replace(/(?:%[\da-f]{2})+/gi, (run) => unescapeUrl(run))
      .replace(/&(amp|lt|gt|quot|apos);/g, (_, name: string) => ENTITIES[name] ?? '')
      .replace(/&#(x[\da-f]{1,5}|\d{1,6});/gi, (_, code: string) => String.fromCodePoint(Number(`0${code}`)));
  }
  return result
    .replace(/\\+/g, '\\')
    .replace(/(?:\\x[\da-f]{2})+/g, (run) => {
      const bytes = Buffer.from(run.replaceAll('\\x', ''), 'hex');
      return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
    })
    .replace(/\\(?:u|U000(?=[\da-f]{5}))((?<=u)[\da-f]{4}|[\da-f]{5})/g, (_, code: string) =>
      String.fromCodePoint(parseInt(code, 16)),
    )
    .replace(/\\[nrt]/g, ' ')
    .replaceAll('\\', '')
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();
}

// The reason often comes last, after an echo of the input.
function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length * 0.7)} … ${text.slice(-length * 0.25)}`;
}
