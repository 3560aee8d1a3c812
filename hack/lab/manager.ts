import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { flags, kubeconfigFor, kubectl, type KubeAccess } from './control-plane.js';
import { ROOT } from './paths.js';
import { freePort } from './ports.js';
import { Daemon, fetchText, type DaemonOptions, type Environment } from './processes.js';

export const CAPO_TS = join(ROOT, 'dist/cli/main.js');

/** The flags that the Deployment gives to Node.js, so that tests and benchmarks run the manager in the same way. */
export function v8Flags(): string[] {
  const pod = z.object({ containers: z.tuple([z.object({ command: z.array(z.string()) })]) });
  const deployment = z.object({ spec: z.object({ template: z.object({ spec: pod }) }) });
  const { spec } = deployment.parse(parse(readFileSync(join(ROOT, 'config/manager/deployment.yaml'), 'utf8')));
  return spec.template.spec.containers[0].command.filter((word) => word.startsWith('--'));
}

export interface ManagerOptions {
  /** By default a free one, on which nobody calls. */
  webhookPort?: number;
  /** More flags. */
  args?: readonly string[];
  env?: Environment;
  /** The path of a kubeconfig to use instead of the ServiceAccount's, say one that leads through a proxy. */
  kubeconfig?: string;
  /** An installed `capo-ts`, in place of this clone's. */
  command?: string;
  /** Another provider's manager that takes the same flags, and the namespace of its Deployment. */
  peer?: { command: string; namespace: string };
}

/** The text of a kubeconfig with exactly the rights of the Deployment in `namespace`. */
export async function serviceAccountKubeconfig(plane: KubeAccess, namespace = 'capo-ts-system'): Promise<string> {
  const field = 'jsonpath={.items[0].spec.template.spec.serviceAccountName}';
  const account = await kubectl(plane, ['get', 'deployments', '-n', namespace, '-o', field]);
  const token = await kubectl(plane, ['create', 'token', account, '-n', namespace, '--duration=720h']);
  return kubeconfigFor(plane, token.trim());
}

/** An infrastructure provider's manager, run as a process in place of its Deployment. */
export class Manager extends Daemon {
  private constructor(
    options: DaemonOptions,
    readonly healthUrl: string,
    readonly metricsUrl: string,
  ) {
    super(options);
  }

  /** Resolves once it is ready. */
  static async start(plane: KubeAccess, options: ManagerOptions = {}): Promise<Manager> {
    const { peer, env } = options;
    const program = peer?.command ?? options.command;
    const directory = mkdtempSync(join(plane.directory, 'manager-'));
    const kubeconfig = options.kubeconfig ?? join(directory, 'kubeconfig');
    if (!options.kubeconfig) writeFileSync(kubeconfig, await serviceAccountKubeconfig(plane, peer?.namespace));

    const health = `127.0.0.1:${await freePort()}`;
    const diagnostics = `127.0.0.1:${await freePort()}`;
    const args = [
      ...(program ? [] : [...v8Flags(), CAPO_TS]),
      // No guest boots here, so a Machine without a Node is no fault, unless `args` say so.
      ...(peer ? [] : ['run', '--webhook-host=127.0.0.1', '--node-diagnosis-delay=24h']),
      ...flags({
        kubeconfig,
        'health-addr': health,
        'diagnostics-address': diagnostics,
        'webhook-port': options.webhookPort ?? (await freePort()),
        'webhook-cert-dir': plane.certDirectory,
      }),
      '--insecure-diagnostics',
      ...(options.args ?? []),
    ];
    const command = program ?? process.execPath;
    const ready = (): Promise<string> => fetchText(`http://${health}/readyz`);
    const daemon = { command, args, env, logFile: join(directory, 'manager.log'), ready };
    return new Manager(daemon, `http://${health}`, `http://${diagnostics}/metrics`).start();
  }

  /** In Prometheus's text format. */
  metrics(): Promise<string> {
    return fetchText(this.metricsUrl);
  }
}
