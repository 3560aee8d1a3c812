import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { capture, run } from '../lab/processes.js';
import { withProgress } from '../lab/progress.js';
import { unlessCurrent } from './cache.js';

const HOST_PACKAGES = [
  'buildah',
  'dnsmasq-base',
  'gcc',
  'haproxy',
  'iproute2',
  'iptables',
  'libc6-dev',
  'mmdebstrap',
  'runc',
];

const APT_SOURCES = ['/etc/apt/sources.list.d/debian.sources', '/etc/apt/sources.list'];

/** Installs what this machine needs to run guests. HAProxy's own service may start, but it has nothing to listen on. */
export async function installHostPackages(): Promise<void> {
  if ((await capture('dpkg', ['--status', ...HOST_PACKAGES])).code === 0) return;
  await withProgress(`Installing ${HOST_PACKAGES.join(', ')} with apt`, async () => {
    const aptGet = (...args: string[]): Promise<string> => run('apt-get', ['-o', 'DPkg::Lock::Timeout=600', ...args]);
    await aptGet('update');
    await aptGet('install', '--yes', '--no-install-recommends', ...HOST_PACKAGES);
  });
}

/** Debian 12's essential packages and these, from this machine's own apt sources. */
export function installDebianRoot(path: string, packages: string[]): Promise<void> {
  return unlessCurrent({ path, inputs: packages, activity: `Installing Debian in ${basename(path)}` }, async () => {
    const options = [
      '--variant=essential',
      ...packages.map((name) => `--include=${name}`),
      '--aptopt=Acquire::Check-Valid-Until "false"',
      '--dpkgopt=force-unsafe-io',
      '--dpkgopt=path-exclude=/usr/share/doc/*',
      '--dpkgopt=path-exclude=/usr/share/locale/*',
    ];
    const sources = APT_SOURCES.filter(existsSync).slice(0, 1);
    await run('unshare', ['--mount', 'mmdebstrap', '--quiet', ...options, 'bookworm', path, ...sources]);
    // It is a copy of this machine's.
    writeFileSync(join(path, 'etc/resolv.conf'), '');
  });
}
