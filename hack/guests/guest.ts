import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, run, spawnChild } from '../lab/processes.js';
import { eventually } from '../lab/wait.js';
import type { Port } from '../sim/neutron/model.js';
import type { Server } from '../sim/nova/model.js';
import { GUEST_ROOT, RUN, UNPACKED_IMAGES } from './paths.js';
import { runcConfig, STATE_FOLDERS } from './runc-config.js';
import type { Stop } from './running.js';
import { plug } from './switch.js';

/** containerd changes only these in place. */
const DATABASES = ['io.containerd.metadata.v1.bolt/meta.db', 'io.containerd.snapshotter.v1.overlayfs/metadata.db'];

/** A server's operating system: Debian with systemd, run by runc on this machine's kernel. */
export class Guest {
  readonly #name: string;
  readonly #folder: string;
  readonly #consoleLog: string;

  constructor(private readonly server: Server) {
    this.#name = server.id.slice(0, 8);
    this.#folder = join(RUN, this.#name);
    this.#consoleLog = join(RUN, `${server.hostname}.${this.#name}.log`);
  }

  console(): string {
    return existsSync(this.#consoleLog) ? readFileSync(this.#consoleLog, 'utf8') : '';
  }

  /** Runs a shell script in the guest, which must succeed. */
  shell(script: string): Promise<string> {
    return run('runc', ['exec', this.#name, 'sh', '-ec', script]);
  }

  /** Loads an archive of this machine into the guest's containerd. */
  async importImage(archive: string): Promise<void> {
    copyFileSync(archive, join(this.#folder, 'kubelet/image.tar'));
    await this.shell('cd /var/lib/kubelet; ctr --namespace k8s.io images import image.tar; rm image.tar');
  }

  /** The result cuts the power and deletes the disk. The console's log stays. */
  async boot(ports: Port[]): Promise<Stop> {
    await this.#createDisk();
    const unplug = await plug(this.#name, ports);
    const config = await runcConfig(this.#name, this.#folder, this.server.flavor.ram);
    writeFileSync(join(this.#folder, 'config.json'), JSON.stringify(config));

    // `script` gives the guest a terminal as its console, and logs it. The overlay goes with the mount namespace.
    const powerOn =
      'mount -t overlay -o "lowerdir=$ROOT,upperdir=upper,workdir=work" guest rootfs && exec runc run "$NAME"';
    const { exited } = spawnChild('unshare', ['--mount', 'script', '-qefc', powerOn, this.#consoleLog], {
      cwd: this.#folder,
      env: { ROOT: GUEST_ROOT, NAME: this.#name, SHELL: '/bin/sh' },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    await eventually(() => this.shell('true'), { timeoutMs: 60_000 }).catch((cause: unknown) => {
      throw new Error(`server ${this.server.name} did not boot. Its console:\n${this.console()}`, { cause });
    });
    return async () => {
      await capture('runc', ['kill', this.#name, 'KILL']);
      await exited;
      await unplug();
      await run('rm', ['--recursive', '--one-file-system', this.#folder]);
    };
  }

  async #createDisk(): Promise<void> {
    for (const each of ['rootfs', 'upper', 'work', ...STATE_FOLDERS])
      mkdirSync(join(this.#folder, each), { recursive: true });
    const images = join(this.#folder, 'containerd');
    await run('cp', ['--archive', '--link', `${UNPACKED_IMAGES}/.`, images]);
    for (const database of DATABASES) {
      rmSync(join(images, database));
      copyFileSync(join(UNPACKED_IMAGES, database), join(images, database));
    }
  }
}
