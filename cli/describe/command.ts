import type { Command } from 'commander';
import type { DescribeFlags } from './run.js';
import { examples, outputOption, withCloudOptions, withKubeOptions } from '../shared/options.js';

export function register(program: Command): void {
  const command = program
    .command('describe')
    .description('show what is blocking a cluster, then the tree of its cloud resources')
    .argument('<cluster>', 'the name of a Cluster');
  withCloudOptions(withKubeOptions(command), "the cluster's Secret")
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        {
          'Why is it not coming up?': 'capo-ts describe production -n clusters',
          'With your own credentials, if you may not read its Secret':
            'capo-ts describe production --os-cloud production',
        },
        'something is blocking',
      ),
    )
    .action(async (cluster: string, flags: DescribeFlags) => {
      process.exitCode = await (await import('./run.js')).describeCluster(cluster, flags);
    });
}
