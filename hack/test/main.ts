import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { Command } from 'commander';
import { z } from 'zod';
import { installFlux } from '../guests/flux.js';
import { installGuestLab } from '../guests/install.js';
import { IN_LAB_NAMESPACES, removeCgroups } from '../guests/namespaces.js';
import { installPrograms } from '../lab/management-cluster.js';
import { LAB_CLOUDS_YAML, useOpenStackLab } from '../lab/openstack-lab.js';
import { ROOT } from '../lab/paths.js';
import { runMain, scratchDirectory, spawnChild, type Environment } from '../lab/processes.js';
import type { Release } from '../sim/settings.js';

/** One run of mocha, over a folder of test/. */
interface Stage {
  folder: string;
  realCloud?: boolean;
  /** Its servers boot, which takes root and namespaces of its own. */
  guests?: boolean;
  /** The simulated cloud's profile, for the contract suite. */
  release?: Release;
  env?: Environment;
}

const SUITES: Record<string, Stage[]> = {
  unit: [{ folder: 'unit' }],
  integration: [
    { folder: 'contract', release: '2026.2' },
    { folder: 'contract', release: 'zed' },
    { folder: 'integration' },
    { folder: 'faults' },
  ],
  // The contract is with the lab: it relies on the lab's images, flavors and policies.
  e2e: [...(process.env.OS_CLOUD ? [] : [{ folder: 'contract', realCloud: true }]), { folder: 'e2e', realCloud: true }],
  cluster: [{ folder: 'cluster', guests: true }],
  // Apart, because Flux takes long to build.
  flux: [{ folder: 'flux', guests: true }],
  faults: [{ folder: 'faults', env: { FAULTS: 'all' } }],
};

/** Each failure is the test's title and its error. */
const resultsSchema = z.object({ passes: z.number(), failures: z.array(z.string()) });
type Results = z.infer<typeof resultsSchema>;

const FAILURE_CHARACTERS = 1500;

const pathOf = ({ folder }: Stage): string => join(ROOT, 'test', folder);
const holds = (stage: Stage, path: string): boolean => !relative(pathOf(stage), path).startsWith('..');

/** The stages to run, each with its files and folders. Files alone imply the first suite that has them. */
function plan(words: string[]): { stage: Stage; paths: string[] }[] {
  const isSuite = (word: string): boolean => Object.hasOwn(SUITES, word);
  const named = words.filter(isSuite).flatMap((word) => SUITES[word] ?? []);
  const paths = words.filter((word) => !isSuite(word)).map((word) => resolve(word));
  if (paths.length === 0) return named.map((stage) => ({ stage, paths: [pathOf(stage)] }));

  const chosen = new Map<Stage, string[]>();
  for (const path of paths) {
    const stages = [named, ...Object.values(SUITES)]
      .map((suite) => suite.filter((stage) => holds(stage, path)))
      .find((holding) => holding.length > 0);
    if (!stages || !existsSync(path)) {
      const suites = Object.keys(SUITES).join(', ');
      throw new Error(`"${relative('.', path)}" is neither a suite (${suites}) nor a file or folder of one`);
    }
    for (const stage of stages) chosen.set(stage, [...(chosen.get(stage) ?? []), path]);
  }
  return [...chosen].map(([stage, paths]) => ({ stage, paths }));
}

function cloudVariables({ realCloud, release }: Stage): Environment {
  if (!realCloud) return { OS_CLOUD: undefined, OS_ADMIN_CLOUD: undefined, TEST_RELEASE: release };
  if (process.env.OS_CLOUD) return {};
  return { OS_CLIENT_CONFIG_FILE: LAB_CLOUDS_YAML, OS_CLOUD: 'demo', OS_ADMIN_CLOUD: 'admin' };
}

async function runMocha(stage: Stage, paths: string[], options: string[]): Promise<Results> {
  const cloud = stage.realCloud ? 'a real cloud' : stage.release && `the simulated ${stage.release}`;
  console.log(`\n== test/${stage.folder}${cloud ? `, on ${cloud}` : ''}`);
  const resultsFile = join(scratchDirectory('test'), 'results.json');
  const specs = paths.map((path) => (statSync(path).isDirectory() ? join(path, '**/*.test.js') : path));
  const mocha = [process.execPath, 'node_modules/mocha/bin/mocha.js', ...options, ...specs];
  // With guests, each test starts from what the one before has left.
  const [command = '', ...args] = stage.guests ? [...IN_LAB_NAMESPACES, ...mocha, '--bail'] : mocha;
  const code = await spawnChild(command, args, {
    cwd: ROOT,
    env: { ...cloudVariables(stage), ...stage.env, TEST_RESULTS_FILE: resultsFile },
    stdio: ['ignore', 'inherit', 'inherit'],
  }).exited;
  if (stage.guests) await removeCgroups();
  const { passes, failures } = existsSync(resultsFile)
    ? resultsSchema.parse(JSON.parse(readFileSync(resultsFile, 'utf8')))
    : { passes: 0, failures: [] };
  // A run can break down with no test to blame, say over a file that does not load.
  if (code !== 0 && failures.length === 0) failures.push(`test/${stage.folder}: mocha ended with status ${code}`);
  return { passes, failures };
}

async function test(words: string[], { grep }: { grep?: string }): Promise<void> {
  const runs = plan(words);
  if (runs.some(({ stage }) => stage.guests)) await installGuestLab();
  if (runs.some(({ stage }) => stage.folder === 'flux')) await installFlux();
  if (runs.some(({ stage }) => !stage.guests && !['unit', 'contract'].includes(stage.folder)))
    await installPrograms({ kubeadm: true });

  const realCloud = runs.some(({ stage }) => stage.realCloud);
  const { OS_CLOUD, OS_ADMIN_CLOUD } = process.env;
  if (realCloud && OS_CLOUD && !OS_ADMIN_CLOUD) {
    console.log('OS_ADMIN_CLOUD is not set, so the tests that need an administrator are left out.');
  }
  const releaseLab = realCloud && !OS_CLOUD ? await useOpenStackLab() : undefined;
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void Promise.resolve(releaseLab?.()).finally(() => process.exit(130)));

  const total: Results = { passes: 0, failures: [] };
  try {
    for (const { stage, paths } of runs) {
      const { passes, failures } = await runMocha(stage, paths, grep === undefined ? [] : [`--grep=${grep}`]);
      total.passes += passes;
      total.failures.push(...failures);
    }
  } finally {
    await releaseLab?.();
  }
  const failed = total.failures.length;
  if (total.passes + failed === 0) console.error('error: no test matched');
  for (const failure of total.failures)
    console.log(`failed: ${failure.replaceAll(/\s+/g, ' ').slice(0, FAILURE_CHARACTERS)}`);
  console.log(`${total.passes} passed, ${failed} failed`);
  process.exitCode = failed === 0 && total.passes > 0 ? 0 : 1;
}

await runMain(() =>
  new Command('test')
    .description('Sets up what the tests need, and runs them. See docs/how-it-works/testing.md.')
    .argument('<suite or file...>', Object.keys(SUITES).join(', '))
    .option('-g, --grep <pattern>', 'run only the tests whose full title matches')
    .action(test)
    .parseAsync(),
);
