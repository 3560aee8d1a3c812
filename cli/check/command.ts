import { Option, type Command } from 'commander';
import type { CheckFlags } from './run.js';
import { examples, namespaceOption, outputOption, withCloudOptions } from '../shared/options.js';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('find what would go wrong if these manifests were applied; changes nothing')
    .requiredOption('-f, --filename <path...>', 'YAML or JSON files, directories, or - for standard input');
  withCloudOptions(command, 'the Secrets among the manifests, then OS_CLOUD')
    .option('--kubeconfig <file>', 'also look for the Secrets in this management cluster')
    .option('--context <name>', "the same, by the kubeconfig's context")
    .addOption(
      new Option('--offline', 'check only what needs no cloud').conflicts(['osCloud', 'kubeconfig', 'context']),
    )
    .addOption(namespaceOption('the namespace of objects that name none (default: default)'))
    .addOption(outputOption())
    .addHelpText(
      'after',
      examples(
        {
          'Gate a pull request': 'kustomize build clusters/production | capo-ts check -f - --os-cloud production',
          'Without credentials': 'capo-ts check -f clusters/ --offline',
        },
        'the manifests have errors',
      ),
    )
    .action(async (flags: CheckFlags) => {
      process.exitCode = await (await import('./run.js')).check(flags);
    });
}
