// The lab lives in network, mount and process namespaces of its own. It has no route out, and when its first process
// ends, however that happens, every guest, link and mount ends with it.
import { readFileSync } from 'node:fs';
import { run } from '../lab/processes.js';
import { inCache } from './paths.js';

export const CGROUP_PREFIX = 'capo-ts-guest-';

/** Put before a command, this runs it in the lab's namespaces. Labs share a folder, so a second waits for the first. */
export const IN_LAB_NAMESPACES = [
  ...['flock', inCache('run.lock')],
  ...['unshare', '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'],
  // As the first process, the shell reaps orphans.
  ...['sh', '-c', '"$@"; exit', 'sh'],
];

/** Call first. It refuses to go on in a network namespace that is in use, such as this machine's. */
export async function prepareNamespaces(): Promise<void> {
  if (/^ *(?!lo:)\S+: +[1-9]/m.test(readFileSync('/proc/net/dev', 'utf8'))) {
    throw new Error('guests need namespaces of their own. Run these tests with `npm run test:cluster`.');
  }
  for (const folder of ['/run/netns', '/run/runc']) await run('mount', ['--mkdir', '-t', 'tmpfs', 'lab', folder]);
  await ip(['link set lo up']);
}

/** Guests' cgroups are all that outlives the namespaces. The kernel removes only those that are empty. */
export async function removeCgroups(): Promise<void> {
  await run('find', ['/sys/fs/cgroup', '-depth', '-type', 'd', '-path', `*/${CGROUP_PREFIX}*`, '-delete']);
}

/** Runs `ip` commands in a named network namespace, or in the lab's own. */
export async function ip(commands: string[], namespace?: string): Promise<void> {
  await run('ip', [...(namespace ? ['-netns', namespace] : []), '-batch', '-'], { input: commands.join('\n') });
}
