import { Option, type Command } from 'commander';
import { parseNamespace } from './flag-values.js';

export type Format = 'json' | 'yaml';

export interface KubeFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface CloudFlags {
  osCloud?: string;
  osRegionName?: string;
}

export function withCloudOptions(command: Command, otherwise: string): Command {
  return command
    .option('--os-cloud <name>', `use this entry of your clouds.yaml (default: ${otherwise})`)
    .option('--os-region-name <name>', "the region for that entry (default: the entry's)");
}

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'print data for scripts').choices(['json', 'yaml']);
}

export function namespaceOption(description: string): Option {
  return new Option('-n, --namespace <name>', description).argParser(parseNamespace);
}

export function withKubeOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the management cluster (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context")
    .addOption(namespaceOption("the namespace (default: the context's)"))
    .option('-A, --all-namespaces', 'look in every namespace');
}

/** The end of a command's help: commented examples, and the `problems` that exit code 1 means for it. */
export function examples(problems: string, commands: Record<string, string>): string {
  const shown = Object.entries(commands).map(([comment, command]) => `  # ${comment}\n  ${command}`);
  return `\nExamples:\n${shown.join('\n\n')}\n\nExit codes: 0 success, 1 ${problems}, 2 could not run.`;
}
