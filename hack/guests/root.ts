// What a cloud's node image would hold: Debian with cloud-init, containerd, the kubelet and kubeadm.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lab/processes.js';
import { installDebianRoot } from './debian.js';
import { GUEST_ROOT, inSource } from './paths.js';
import { condaProgram } from './programs.js';

export const GUEST_PACKAGES = [
  ...['systemd', 'systemd-sysv', 'dbus', 'cloud-init', 'mount', 'iproute2', 'iptables', 'busybox-static'],
  ...['containerd', 'runc', 'containernetworking-plugins'],
];

/** Units that would act on the kernel, which is this machine's, or that have nothing to act on. */
const MASKED = [
  ...['sysctl', 'binfmt', 'modules-load', 'pstore', 'random-seed'].map((name) => `systemd-${name}.service`),
  ...['proc-sys-fs-binfmt_misc.automount', 'proc-sys-fs-binfmt_misc.mount'],
  ...['sys-kernel-debug.mount', 'sys-kernel-tracing.mount', 'console-getty.service', 'networking.service'],
  ...['apt-daily', 'apt-daily-upgrade', 'fstrim', 'e2scrub_all'].map((name) => `${name}.timer`),
];

export async function installGuestRoot(): Promise<void> {
  await installDebianRoot(GUEST_ROOT, GUEST_PACKAGES);
  const inRoot = (...command: string[]): Promise<string> => run('chroot', [GUEST_ROOT, ...command]);
  await run('cp', ['--recursive', `${inSource('root')}/.`, GUEST_ROOT]);
  await run('cp', ['--update', ...['kubeadm', 'kubelet'].map(condaProgram), join(GUEST_ROOT, 'usr/bin')]);
  await inRoot('sh', '-ec', 'mkdir -p /opt/cni/bin; cp --update /usr/lib/cni/* /opt/cni/bin');
  await inRoot('systemctl', 'enable', 'kubelet', 'systemd-networkd');
  await inRoot('systemctl', 'mask', ...MASKED);
  // So that each guest makes its own.
  writeFileSync(join(GUEST_ROOT, 'etc/machine-id'), '');
}
