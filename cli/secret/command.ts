import { InvalidArgumentError, Option, type Command } from 'commander';
import { examples, namespaceOption, outputOption } from '../shared/options.js';
import type { SecretFlags } from './print.js';

export function register(program: Command): void {
  program
    .command('secret')
    .description('print the credentials Secret for a cloud, after checking that it logs in')
    .argument('<cloud>', 'the entry of your clouds.yaml or, with --openrc or --from-env, the name to give the entry')
    .option('--openrc <file>', 'read an openrc file, without running it; - is standard input')
    .addOption(new Option('--from-env', 'read the OS_* variables').conflicts('openrc'))
    .option('--cacert <file>', 'the CA bundle to include (default: the one that the entry names)')
    .option('--region <name>', "the region to write into the entry (default: the entry's)")
    .option('--name <name>', "the Secret's name (default: <cloud>-cloud-config)", parseName)
    .addOption(namespaceOption("the Secret's namespace (default: none, so that kubectl chooses)"))
    .option('--offline', 'do not try to log in')
    .addOption(outputOption().default('yaml'))
    .addHelpText(
      'after',
      examples(
        {
          'From clouds.yaml and secure.yaml, straight into the cluster':
            'capo-ts secret production | kubectl apply --server-side -f -',
          'From the file that Horizon gives; it asks for the password':
            'capo-ts secret openstack --openrc demo-openrc.sh --name credentials',
        },
        'the cloud refused the credentials',
      ),
    )
    .action(async (cloud: string, flags: SecretFlags) => {
      process.exitCode = await (await import('./print.js')).printSecret(cloud, flags);
    });
}

function parseName(text: string): string {
  if (text.length <= 253 && text.split('.').every((part) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(part))) return text;
  throw new InvalidArgumentError('Use lower-case letters, digits, "-" and ".".');
}
