import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../lab/paths.js';
import { isAlive } from '../lab/processes.js';

/**
 * The folder of a sandbox on a real cloud. Only its objects know what they own there, so it stays until they are
 * deleted: however a run ends, the next can finish the job.
 */
export class SandboxState {
  readonly directory: string;
  readonly #flag: string;

  constructor(cloud: string) {
    this.directory = join(CACHE, 'sandbox', `cloud-${encodeURIComponent(cloud)}`);
    this.#flag = join(this.directory, 'owns-resources');
    const pidFile = join(this.directory, 'pid');
    const pid = existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : 0;
    if (pid > 0 && isAlive(pid)) {
      throw new Error(`process ${pid} is already running a sandbox on "${cloud}"; if it is not, remove ${pidFile}`);
    }
    if (!this.ownsResources) this.remove();
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    writeFileSync(pidFile, String(process.pid));
  }

  get ownsResources(): boolean {
    return existsSync(this.#flag);
  }

  set ownsResources(owns: boolean) {
    if (owns) writeFileSync(this.#flag, '');
    else rmSync(this.#flag, { force: true });
  }

  remove(): void {
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
