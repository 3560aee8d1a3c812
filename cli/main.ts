#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { register as registerCheck } from './check/command.js';
import { register as registerDescribe } from './describe/command.js';
import { EXIT } from './shared/exit.js';
import { register as registerHosts } from './hosts/command.js';
import { register as registerManifests } from './manifests/command.js';
import { register as registerOrphans } from './orphans/command.js';
import { register as registerRun } from './run/command.js';
import { register as registerSecret } from './secret/command.js';
import { register as registerTakeover } from './takeover/command.js';
import { printable } from './shared/terminal.js';

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- our own package.json
const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const program = new Command('capo-ts')
  .description('A Cluster API infrastructure provider for OpenStack, and tools for its operators.')
  .version(version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

// Each command imports its code in its action, so that the manager does not load the other commands.
registerRun(program);
registerCheck(program);
registerDescribe(program);
registerHosts(program);
registerOrphans(program);
registerSecret(program);
registerTakeover(program);
registerManifests(program);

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
