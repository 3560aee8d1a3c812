import { accessSync, appendFileSync, constants, cpSync, mkdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { messageOf } from '../../runtime/errors.js';
import { TOOL_CACHE } from './paths.js';
import { capture, run, scratchDirectory } from './processes.js';
import { withProgress } from './progress.js';

export const KUBERNETES = '1.34.3';
const OLDEST_GO_MINOR = 25;

/** The conda-forge package of each program. */
const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': `kubernetes-server=${KUBERNETES}`,
  'kube-controller-manager': `kubernetes-server=${KUBERNETES}`,
  kubectl: `kubernetes-client=${KUBERNETES}`,
  kustomize: 'kustomize',
  go: `go>=1.${OLDEST_GO_MINOR}`,
  actionlint: 'actionlint',
  helm: 'kubernetes-helm',
  jq: 'jq',
  lua: 'lua=5.1',
  prometheus: 'prometheus',
};

export type Tool = keyof typeof PACKAGES;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function candidates(name: string): string[] {
  const { KUBEBUILDER_ASSETS = '', PATH = '' } = process.env;
  return [KUBEBUILDER_ASSETS, join(TOOL_CACHE, 'bin'), ...PATH.split(delimiter)]
    .filter(Boolean)
    .map((directory) => join(directory, name))
    .filter(isProgram);
}

async function isRecentGo(path: string): Promise<boolean> {
  const { stdout } = await capture(path, ['version']);
  return Number(/ go1\.(\d+)/.exec(stdout)?.[1]) >= OLDEST_GO_MINOR;
}

async function find(name: Tool): Promise<string | undefined> {
  for (const path of candidates(name)) if (name !== 'go' || (await isRecentGo(path))) return path;
  return undefined;
}

const findInstaller = (): string | undefined => ['micromamba', 'mamba', 'conda'].flatMap(candidates)[0];

const GET_AN_INSTALLER = 'install micromamba (https://mamba.readthedocs.io; it needs no root), mamba or conda and try again';

/** Installs conda-forge's packages in a folder, which gets their programs in `bin`. */
export async function installFromConda(folder: string, packages: readonly string[]): Promise<void> {
  const installer = findInstaller();
  if (!installer) throw new Error(`cannot install ${packages.join(', ')}: ${GET_AN_INSTALLER}.`);
  // This file makes the folder an environment, so `install` serves the first time too.
  mkdirSync(join(folder, 'conda-meta'), { recursive: true });
  appendFileSync(join(folder, 'conda-meta/history'), '');
  await run(installer, ['install', '-y', '-q', '-p', folder, '--override-channels', '-c', 'conda-forge', ...packages]);
}

async function installMissing(names: readonly Tool[]): Promise<void> {
  const found = await Promise.all(names.map(find));
  const missing = names.filter((_, index) => !found[index]);
  if (missing.length === 0) return;

  const packages = [...new Set(missing.map((name) => PACKAGES[name]))];
  if (!findInstaller()) {
    throw new Error(
      `cannot find ${missing.join(', ')} in KUBEBUILDER_ASSETS or PATH, and there is nothing to install with.\n` +
        `Either ${GET_AN_INSTALLER},\nor put these on PATH yourself: ${packages.join(', ')}.`,
    );
  }
  await withProgress(`Installing ${missing.join(', ')} from conda-forge in ${TOOL_CACHE} (once)`, () =>
    installFromConda(TOOL_CACHE, packages),
  );
}

let lastInstall: Promise<unknown> = Promise.resolve();

/** Installs, in one step, those of the programs that are in neither KUBEBUILDER_ASSETS, the cache nor PATH. */
export function installTools(...names: Tool[]): Promise<void> {
  const install = lastInstall.then(() => installMissing(names));
  lastInstall = install.catch(() => undefined);
  return install;
}

/** conda-forge's Prometheus comes without promtool. Debian's package can be unpacked without root. */
async function unpackPromtool(): Promise<string> {
  const path = join(TOOL_CACHE, 'bin/promtool');
  const cwd = scratchDirectory('promtool');
  const unpack = '{ apt-get download promtool || apt-get download prometheus; } && dpkg -x ./*.deb .';
  await withProgress("Taking promtool from Debian's package (once)", () => run('/bin/sh', ['-c', unpack], { cwd })).catch(
    (error: unknown) => {
      throw new Error(`cannot find or install promtool; put it on PATH. ${messageOf(error)}`);
    },
  );
  cpSync(join(cwd, 'usr/bin/promtool'), path);
  return path;
}

/** The path of a program, installed first if need be. */
export async function tool(name: Tool | 'promtool'): Promise<string> {
  if (name === 'promtool') return candidates(name)[0] ?? unpackPromtool();
  const path = (await find(name)) ?? (await installTools(name).then(() => find(name)));
  if (!path) throw new Error(`the package ${PACKAGES[name]} did not provide ${name}; put it on PATH yourself`);
  return path;
}
