import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { printable } from './terminal.js';

/** Asks the person at the terminal. There is no answer when there is no terminal, or when they press Ctrl-C or Ctrl-D. */
export async function ask(question: string, { hidden = false } = {}): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  if (hidden) process.stderr.write(printable(question));
  const answer = await Promise.race([lines.question(printable(question)), closed]).catch(() => undefined);
  lines.close();
  if (hidden || answer === undefined) process.stderr.write('\n');
  return answer;
}

export function askPassword(user: string): Promise<string | undefined> {
  return ask(`OpenStack password of ${user}: `, { hidden: true });
}
