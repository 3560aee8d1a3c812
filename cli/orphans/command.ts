import type { Command } from 'commander';
import { examples, outputOption, withCloudOptions, withKubeOptions } from '../shared/options.js';
import type { OrphansFlags } from './run.js';

export function register(program: Command): void {
  const command = program
    .command('orphans')
    .description('list cloud resources that have our mark, and that no object in this management cluster records');
  withCloudOptions(withKubeOptions(command), "the projects of the namespace's credentials")
    .option('--delete <id...>', 'delete these orphans, after confirmation')
    .option('--yes', 'confirm the deletion without being asked')
    .addOption(outputOption())
    .addHelpText(
      'after',
      `\nAnother management cluster may share the project, and its resources look like orphans\nfrom here. So nothing is deleted but the ids that you give.\n${examples(
        {
          'What did a forced finalizer removal leave behind?': 'capo-ts orphans --os-cloud production',
          'Delete two of them': 'capo-ts orphans --os-cloud production --delete ID1 ID2',
        },
        'there are orphans, or some could not be deleted',
      )}`,
    )
    .action(async (flags: OrphansFlags) => {
      process.exitCode = await (await import('./run.js')).orphans(flags);
    });
}
