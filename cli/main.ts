#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { register as registerRun } from './run/command.js';
import { EXIT } from './shared/exit.js';
import { printable } from './shared/terminal.js';
import { registerTools } from './tools.js';

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- our own package.json
const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const program = new Command('capo-ts')
  .description('A Cluster API infrastructure provider for OpenStack, and tools for its operators.')
  .version(version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

registerRun(program);
registerTools(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.couldNotRun;
  } else {
    console.error(`error: ${printable(error instanceof Error ? error.message : String(error))}`);
    process.exitCode = EXIT.couldNotRun;
  }
}
