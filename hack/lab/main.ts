import { spawn } from 'node:child_process';
import { mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { stringify } from 'yaml';
import { KEPT_DIRECTORY, keptLab, recordKeptLab, type KeptLab } from './kept.js';
import { installPrograms, startManagementCluster } from './management-cluster.js';
import { accountIn, signIn } from './openstack-api.js';
import { labAccount } from './openstack-lab.js';
import { runMain } from './processes.js';
import { withProgress } from './progress.js';
import { createProject, removeProject, snapshot } from './project.js';
import { installTools } from './tools.js';
import { eventually } from './wait.js';

const EVERYTHING = { kubeadm: true };

async function keep(count: number): Promise<void> {
  const started = await Promise.all(Array.from({ length: count }, () => startManagementCluster(EVERYTHING)));
  recordKeptLab({ keeper: process.pid, planes: started.map(({ plane }) => plane) });
}

async function startKeeper(planes: string): Promise<KeptLab> {
  mkdirSync(KEPT_DIRECTORY, { recursive: true });
  const logFile = join(KEPT_DIRECTORY, 'keeper.log');
  const log = openSync(logFile, 'w');
  const keeper = spawn(process.execPath, [import.meta.filename, 'keep', planes], {
    detached: true,
    stdio: ['ignore', log, log],
  });
  keeper.unref();
  const started = (): KeptLab => {
    const lab = keptLab();
    if (!lab) throw new Error(`the lab did not start:\n${readFileSync(logFile, 'utf8')}`);
    return lab;
  };
  return eventually(started, { timeoutMs: 600_000, hopeless: () => keeper.exitCode !== null });
}

async function up({ planes }: { planes: string }): Promise<void> {
  await installPrograms(EVERYTHING);
  const lab = keptLab() ?? (await withProgress('Starting Kubernetes and Cluster API', () => startKeeper(planes)));
  for (const { kubeconfig } of lab.planes) console.log(`export KUBECONFIG=${kubeconfig}`);
}

function down(): void {
  const lab = keptLab();
  if (lab) process.kill(lab.keeper);
}

const PROJECT = 'project';
const memberIn = (file: string) => signIn(accountIn(readFileSync(file, 'utf8'), PROJECT));

const program = new Command('lab').description('Real servers for the tests. See docs/how-it-works/testing.md.');
program
  .command('install')
  .description('put every program that the tests need in the tool cache, ahead of its first use')
  .action(async () => {
    await installPrograms(EVERYTHING);
    await installTools('actionlint', 'lua', 'prometheus');
  });
program
  .command('up')
  .description('keep Kubernetes and Cluster API running, for test runs to reuse')
  .addOption(new Option('--planes <count>', 'the second is for tests with a manager of their own').choices(['1', '2']).default('1'))
  .action(up);
program.command('down').description('stop what `up` started').action(down);
program.command('keep <count>', { hidden: true }).action((count: string) => keep(Number(count)));

const project = program.command('project').description('projects in the OpenStack lab');
project
  .command('create <name>')
  .description(`make a project and a user, and print a clouds.yaml with the cloud "${PROJECT}"`)
  .action(async (name: string) => {
    const member = await createProject(await signIn(labAccount('admin')), name);
    process.stdout.write(stringify({ clouds: { [PROJECT]: member.account.entry } }));
  });
project
  .command('show <clouds.yaml>')
  .description('list everything in such a project')
  .action(async (file: string) => console.log((await snapshot(await memberIn(file))).join('\n')));
project
  .command('remove <clouds.yaml>')
  .description('delete such a project, with everything in it')
  .action(async (file: string) => removeProject(await signIn(labAccount('admin')), await memberIn(file)));

await runMain(() => program.parseAsync());
