import { join } from 'node:path';
import { run } from '../lab/processes.js';
import { CGROUP_PREFIX } from './namespaces.js';

/** Folders of /var/lib that hold overlays or mounts of their own, and so cannot be on the guest's overlay. */
export const STATE_FOLDERS = ['containerd', 'kubelet'];

/** These would let a guest change the kernel, which is this machine's. */
const WITHHELD = /^(sys_(time|module|rawio)|syslog|mac_.*|audit_(control|read))$/;
const READ_ONLY = [
  'bus',
  'fs',
  'irq',
  'sysrq-trigger',
  'sys/abi',
  'sys/debug',
  'sys/fs',
  'sys/kernel',
  'sys/user',
  'sys/vm',
];

async function capabilities(): Promise<string[]> {
  const [, ours = ''] = /^Capability bounding set: (.*)$/m.exec(await run('setpriv', ['--dump'])) ?? [];
  return ours.split(',').flatMap((name) => (WITHHELD.test(name) ? [] : `CAP_${name.toUpperCase()}`));
}

const mount = (type: string, destination: string, ...options: string[]) => ({
  type,
  source: type,
  destination,
  options,
});

/** A container that boots systemd. Its network namespace is called `name`, and its disk is in `folder`. */
export async function runcConfig(name: string, folder: string, memoryMiB: number): Promise<object> {
  const granted = await capabilities();
  return {
    ociVersion: '1.0.2',
    hostname: 'unnamed',
    root: { path: 'rootfs' },
    process: {
      terminal: true,
      cwd: '/',
      user: { uid: 0, gid: 0 },
      args: ['/usr/local/sbin/guest-init'],
      // With no firmware to ask, cloud-init takes the product name from here.
      env: ['PATH=/usr/sbin:/usr/bin', 'TERM=linux', 'container=guest', 'product_name=OpenStack Nova'],
      capabilities: { bounding: granted, effective: granted, permitted: granted },
    },
    mounts: [
      mount('proc', '/proc'),
      mount('tmpfs', '/dev', 'nosuid', 'mode=755'),
      mount('devpts', '/dev/pts', 'newinstance', 'ptmxmode=0666', 'mode=0620', 'gid=5'),
      mount('sysfs', '/sys', 'ro'),
      mount('cgroup', '/sys/fs/cgroup'),
      mount('tmpfs', '/run', 'mode=755'),
      // In memory, so that the speed of this machine's disk causes no elections.
      mount('tmpfs', '/var/lib/etcd', 'mode=700'),
      ...STATE_FOLDERS.map((each) => ({ ...mount('bind', `/var/lib/${each}`, 'bind'), source: join(folder, each) })),
    ],
    linux: {
      // A relative path keeps the guest within the limits of whoever runs the lab.
      cgroupsPath: `${CGROUP_PREFIX}${name}`,
      resources: {
        devices: [{ allow: false, access: 'rwm' }],
        memory: { limit: memoryMiB * 2 ** 20 },
        // Otherwise a whole guest weighs as much as one process when the cores are busy.
        cpu: { shares: 4096 },
      },
      namespaces: [
        ...['pid', 'mount', 'uts', 'ipc', 'cgroup'].map((type) => ({ type })),
        { type: 'network', path: `/run/netns/${name}` },
      ],
      maskedPaths: ['/proc/kcore', '/sys/firmware'],
      readonlyPaths: READ_ONLY.map((path) => `/proc/${path}`),
    },
  };
}
