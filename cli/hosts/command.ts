import type { Command } from 'commander';
import type { HostsFlags } from './run.js';
import { examples, outputOption, withKubeOptions } from '../shared/options.js';

export function register(program: Command): void {
  const command = program
    .command('hosts')
    .description('draw machines by zone and hypervisor, with what the loss of each would cost')
    .argument('[cluster]', 'only this Cluster');
  withKubeOptions(command)
    .option('-w, --watch', 'keep running, and follow migrations')
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        {
          'Which machines share a hypervisor, across all clusters': 'capo-ts hosts -A',
          'Follow one cluster during maintenance of the cloud': 'capo-ts hosts production --watch',
        },
        'the loss of one host would cost a control plane of three or more its quorum',
      ),
    )
    .action(async (cluster: string | undefined, flags: HostsFlags) => {
      process.exitCode = await (await import('./run.js')).showHosts(cluster, flags);
    });
}
