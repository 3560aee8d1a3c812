import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '#hack/lab/paths.js';

export const FIRST_RELEASE = '45b6f6d';

const FOLDERS = ['api', 'cloud', 'controllers', 'openstack', 'runtime'];

const loaded = new Map();

const git = (...args) => execFileSync('git', args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' });

export const fileAt = (commit, path) => git('show', `${commit}:${path}`);

/** Compiles the manager of a commit into a folder from which it finds this clone's packages. */
async function compile(commit) {
  const { default: ts } = await import('typescript');
  const folder = join(ROOT, 'out/releases', commit);
  let files;
  try {
    files = git('ls-tree', '-r', '--name-only', commit, ...FOLDERS)
      .trim()
      .split('\n');
  } catch (cause) {
    throw new Error(`this test needs commit ${commit}; in a shallow clone, run "git fetch --unshallow"`, { cause });
  }
  const compilerOptions = { target: 'ES2023', module: 'ES2022', verbatimModuleSyntax: true };
  for (const file of files) {
    const path = join(folder, file.replace(/\.ts$/, '.js'));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, ts.transpileModule(fileAt(commit, file), { compilerOptions }).outputText);
  }
  return folder;
}

async function load(commit) {
  const folder = commit ? await compile(commit) : join(ROOT, 'dist');
  const from = (file) => import(pathToFileURL(join(folder, file)));
  return { ...(await from('controllers/manager.js')), ...(await from('runtime/client.js')) };
}

/** `startManager` and `KubeClient` as they were at a commit or, without one, as this clone has built them. */
export function loadRelease(commit) {
  if (!loaded.has(commit)) loaded.set(commit, load(commit));
  return loaded.get(commit);
}
