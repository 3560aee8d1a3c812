import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { accountIn, type Account } from './openstack-api.js';
import { ROOT } from './paths.js';
import { capture, run } from './processes.js';
import { withProgress } from './progress.js';

const SCRIPT = join(ROOT, 'hack/lab/openstack-lab');

export const LAB_CLOUDS_YAML = join(process.env.LAB_DIR || '/var/tmp/openstack-lab', 'clouds.yaml');

export function labAccount(name: 'admin' | 'demo' | 'demo-appcred'): Account {
  return accountIn(readFileSync(LAB_CLOUDS_YAML, 'utf8'), name);
}

/** Makes sure that the real OpenStack lab is up. The result stops it again, unless any of it was running before. */
export async function useOpenStackLab(): Promise<() => Promise<void>> {
  const { code, stdout } = await capture(SCRIPT, ['status']);
  const wasRunning = / (running|starting) /.test(stdout);
  const release = async (): Promise<void> => {
    if (!wasRunning) await run(SCRIPT, ['down']);
  };
  try {
    if (code !== 0) await withProgress('Starting the OpenStack lab', () => run(SCRIPT, ['up']));
  } catch (error) {
    await release();
    throw error;
  }
  return release;
}
