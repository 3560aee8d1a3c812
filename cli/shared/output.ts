import { stringify } from 'yaml';
import type { Format } from './options.js';
import { currentScreen, type Screen } from './table.js';
import { printable } from './terminal.js';

/** Prints a command's result as data if a format was asked for, and otherwise as the lines from `draw`. */
export function printResult(format: Format | undefined, data: object, draw: (screen: Screen) => string[]): void {
  if (format) printData(format, data);
  else for (const line of draw(currentScreen())) process.stdout.write(`${line}\n`);
}

export function printData(format: Format, data: object): void {
  // Kubernetes and most pipelines read YAML 1.1, in which more words need quotes.
  const options = { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false };
  process.stdout.write(format === 'json' ? `${JSON.stringify(data, null, 2)}\n` : stringify(data, options));
}

/** Progress goes to standard error, so that standard output holds only the result. */
export function progress(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
