import type { Command } from 'commander';
import { capoNamespacesOption } from '../shared/capo-namespaces.js';
import { examples, outputOption, withKubeOptions } from '../shared/options.js';
import type { TakeoverFlags } from './run.js';

export function register(program: Command): void {
  const command = program
    .command('takeover')
    .description('show what the manager would adopt from CAPO, and anything in the way')
    .option('--dry-run', 'required: this command only reads, and the manager does the takeover');
  withKubeOptions(command)
    .addOption(capoNamespacesOption())
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        {
          'While CAPO still runs': 'capo-ts takeover --dry-run -A',
          'Only what is in the way': `capo-ts takeover --dry-run -A -o json | jq '.findings[] | select(.verdict == "blocked")'`,
        },
        'something other than CAPO itself is in the way',
      ),
    )
    .action(async (flags: TakeoverFlags) => {
      if (!flags.dryRun)
        throw new Error('add --dry-run; the takeover itself is done by the manager, once CAPO is removed');
      process.exitCode = await (await import('./run.js')).previewTakeover(flags);
    });
}
