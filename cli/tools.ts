// The operators' commands. Each imports its code in its action, so that the manager does not load it.
import { Option, type Command } from 'commander';
import type { CheckFlags } from './check/run.js';
import type { ConsoleFlags } from './console/run.js';
import type { DescribeFlags } from './describe/run.js';
import type { HostsFlags } from './hosts/run.js';
import type { OrphansFlags } from './orphans/run.js';
import type { SecretFlags } from './secret/print.js';
import { capoNamespacesOption } from './shared/capo-namespaces.js';
import { integerIn, parseName } from './shared/flag-values.js';
import { examples, namespaceOption, outputOption, withCloudOptions, withKubeOptions } from './shared/options.js';
import type { TakeoverFlags } from './takeover/run.js';

const SHARED_PROJECT = `
Another management cluster may share the project, and its resources look like orphans
from here. So nothing is deleted but the ids that you give.
`;

const HELP = {
  check: examples('the manifests have errors', {
    'Gate a pull request': 'kustomize build clusters/production | capo-ts check -f - --os-cloud production',
    'Without credentials': 'capo-ts check -f clusters/ --offline',
  }),
  describe: examples('something is blocking', {
    'Why is it not coming up?': 'capo-ts describe production -n clusters',
    'With your own credentials, if you may not read its Secret': 'capo-ts describe production --os-cloud production',
  }),
  console: `
The log may hold kubeadm's join token, so take care where you paste it.

Examples:
  capo-ts console production-md-0-x7k2p -n clusters
  capo-ts console production-md-0-x7k2p -n clusters --lines 50`,
  hosts: examples('the loss of one host would cost a control plane of three or more its quorum', {
    'Which machines share a hypervisor, across all clusters': 'capo-ts hosts -A',
    'Follow one cluster during maintenance of the cloud': 'capo-ts hosts production --watch',
  }),
  orphans:
    SHARED_PROJECT +
    examples('there are orphans, or some could not be deleted', {
      'What did a forced finalizer removal leave behind?': 'capo-ts orphans --os-cloud production',
      'Delete two of them': 'capo-ts orphans --os-cloud production --delete ID1 ID2',
    }),
  secret: examples('the cloud refused the credentials', {
    'From clouds.yaml and secure.yaml, straight into the cluster':
      'capo-ts secret production | kubectl apply --server-side -f -',
    'From the file that Horizon gives; it asks for the password':
      'capo-ts secret openstack --openrc demo-openrc.sh --name credentials',
  }),
  takeover: examples('something other than CAPO itself is in the way', {
    'While CAPO still runs': 'capo-ts takeover --dry-run -A',
    'Only what is in the way': `capo-ts takeover --dry-run -A -o json | jq '.findings[] | select(.verdict == "blocked")'`,
  }),
  manifests: `
Examples:
  capo-ts manifests --image registry.example.com/capo-ts:v0.1.0 | kubectl apply --server-side -f -
  capo-ts manifests --image registry.example.com/capo-ts:v0.1.0 > infrastructure/capo-ts.yaml`,
};

export function registerTools(program: Command): void {
  const tool = (name: keyof typeof HELP, description: string): Command =>
    program.command(name).description(description).addHelpText('after', HELP[name]);

  const check = tool('check', 'find what would go wrong if these manifests were applied; changes nothing');
  check.requiredOption('-f, --filename <path...>', 'YAML or JSON files, directories, or - for standard input');
  withCloudOptions(check, 'the Secrets among the manifests, then OS_CLOUD')
    .option('--kubeconfig <file>', 'also look for the Secrets in this management cluster')
    .option('--context <name>', "the same, by the kubeconfig's context")
    .addOption(
      new Option('--offline', 'check only what needs no cloud').conflicts(['osCloud', 'kubeconfig', 'context']),
    )
    .addOption(namespaceOption('the namespace of objects that name none (default: default)'))
    .addOption(outputOption())
    .action(async (flags: CheckFlags) => {
      process.exitCode = await (await import('./check/run.js')).check(flags);
    });

  const describe = tool('describe', 'show what is blocking a cluster, then the tree of its cloud resources');
  withCloudOptions(withKubeOptions(describe), "the cluster's Secret")
    .argument('<cluster>', 'the name of a Cluster')
    .addOption(outputOption())
    .action(async (cluster: string, flags: DescribeFlags) => {
      process.exitCode = await (await import('./describe/run.js')).describeCluster(cluster, flags);
    });

  withCloudOptions(
    withKubeOptions(tool('console', "print the console log of a machine's server")),
    "the machine's Secret",
  )
    .argument('<machine>', 'the name of a Machine or an OpenStackMachine')
    .option('--lines <n>', 'only the last lines (default: all that Nova has)', integerIn(1, 1_000_000))
    .action(async (machine: string, flags: ConsoleFlags) => {
      await (await import('./console/run.js')).printConsole(machine, flags);
    });

  withKubeOptions(tool('hosts', 'draw machines by zone and hypervisor, with what the loss of each would cost'))
    .argument('[cluster]', 'only this Cluster')
    .option('-w, --watch', 'keep running, and follow migrations')
    .addOption(outputOption())
    .action(async (cluster: string | undefined, flags: HostsFlags) => {
      process.exitCode = await (await import('./hosts/run.js')).showHosts(cluster, flags);
    });

  const orphans = tool(
    'orphans',
    'list cloud resources that have our mark, and that no object in this management cluster records',
  );
  withCloudOptions(withKubeOptions(orphans), "the projects of the namespace's credentials")
    .option('--delete <id...>', 'delete these orphans, after confirmation')
    .option('--yes', 'confirm the deletion without being asked')
    .addOption(outputOption())
    .action(async (flags: OrphansFlags) => {
      process.exitCode = await (await import('./orphans/run.js')).orphans(flags);
    });

  tool('secret', 'print the credentials Secret for a cloud, after checking that it logs in')
    .argument('<cloud>', 'the entry of your clouds.yaml or, with --openrc or --from-env, the name to give the entry')
    .option('--openrc <file>', 'read an openrc file, without running it; - is standard input')
    .addOption(new Option('--from-env', 'read the OS_* variables').conflicts('openrc'))
    .option('--cacert <file>', 'the CA bundle to include (default: the one that the entry names)')
    .option('--region <name>', "the region to write into the entry (default: the entry's)")
    .option('--name <name>', "the Secret's name (default: <cloud>-cloud-config)", parseName)
    .addOption(namespaceOption("the Secret's namespace (default: none, so that kubectl chooses)"))
    .option('--offline', 'do not try to log in')
    .addOption(outputOption().default('yaml'))
    .action(async (cloud: string, flags: SecretFlags) => {
      process.exitCode = await (await import('./secret/print.js')).printSecret(cloud, flags);
    });

  const takeover = tool('takeover', 'show what the manager would adopt from CAPO, and anything in the way');
  takeover.option('--dry-run', 'required: this command only reads, and the manager does the takeover');
  withKubeOptions(takeover)
    .addOption(capoNamespacesOption())
    .addOption(outputOption())
    .action(async (flags: TakeoverFlags) => {
      process.exitCode = await (await import('./takeover/run.js')).previewTakeover(flags);
    });

  tool('manifests', 'print the objects that install the provider: CRDs, RBAC, Deployment and webhooks')
    .option('--image <reference>', "the manager's image, with its registry and tag")
    .action(async ({ image }: { image?: string }) => {
      process.stdout.write((await import('./manifests/components.js')).components(image));
      if (image === undefined)
        console.error('warning: the Deployment names a placeholder image; give yours with --image');
    });
}
