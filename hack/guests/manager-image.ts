// Builds the Dockerfile, unchanged, with no Docker engine and no registry.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../lab/paths.js';
import { run, scratchDirectory } from '../lab/processes.js';
import { withProgress } from '../lab/progress.js';
import { installFromConda } from '../lab/tools.js';
import { unlessCurrent } from './cache.js';
import { installDebianRoot } from './debian.js';
import { inCache } from './paths.js';

const BASE_IMAGE = 'docker.io/library/node:24-slim';
const NODE_PACKAGE = 'nodejs=24';
const STORE = inCache('buildah');

export const MANAGER_IMAGE = 'localhost/capo-ts:lab';
export const MANAGER_ARCHIVE = inCache('capo-ts.tar');

async function buildah(...args: string[]): Promise<string> {
  const store = ['--root', join(STORE, 'root'), '--runroot', join(STORE, 'run'), '--storage-driver', 'overlay'];
  // Its mounts go with this namespace, even if it is killed.
  return (await run('unshare', ['--mount', 'buildah', ...store, ...args])).trim();
}

/** Debian's essential packages and conda-forge's Node.js, which finds its libraries beside itself. */
async function standInForBaseImage(): Promise<void> {
  const [debian, node] = [inCache('slim'), join(scratchDirectory('node'), 'node')];
  await installDebianRoot(debian, []);
  await installFromConda(node, [NODE_PACKAGE]);
  const container = await buildah('from', 'scratch');
  await buildah('copy', container, debian, '/');
  for (const folder of ['bin', 'lib']) await buildah('copy', container, join(node, folder), `/usr/local/${folder}`);
  await buildah('config', '--env=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin', container);
  await buildah('commit', '--rm', container, BASE_IMAGE);
}

/** `npm ci` trusts what Node.js trusts on this machine. The mount does not become part of the image. */
function trustOptions(): string[] {
  if (!process.env.NODE_EXTRA_CA_CERTS) return [];
  const folder = scratchDirectory('npm');
  copyFileSync(process.env.NODE_EXTRA_CA_CERTS, join(folder, 'ca.pem'));
  writeFileSync(join(folder, 'npmrc'), 'cafile=/usr/local/etc/ca.pem\n');
  return [`--volume=${folder}:/usr/local/etc:ro`];
}

export async function buildManagerImage(): Promise<void> {
  const activity = `Making a stand-in for ${BASE_IMAGE}`;
  await unlessCurrent({ path: STORE, inputs: [BASE_IMAGE, NODE_PACKAGE], activity }, standInForBaseImage);
  await withProgress('Building the Dockerfile', async () => {
    const options = [
      '--pull-never',
      '--isolation=chroot',
      '--format=docker',
      '--no-cache',
      '--force-rm',
      ...trustOptions(),
    ];
    await buildah('build', ...options, `--tag=${MANAGER_IMAGE}`, ROOT);
    rmSync(MANAGER_ARCHIVE, { force: true });
    await buildah('push', MANAGER_IMAGE, `docker-archive:${MANAGER_ARCHIVE}:${MANAGER_IMAGE}`);
    await buildah('rmi', MANAGER_IMAGE);
  });
}
