// The one lab that every test under test/cluster shares: a cloud whose servers boot, and a management cluster in it.
import { join } from 'node:path';
import { GuestCloud } from '#hack/guests/cloud.js';
import { bootManagementNode } from '#hack/guests/management-node.js';
import { installProviders } from '#hack/guests/providers.js';
import { clusterctl, clusterctlEnvironment } from '#hack/lab/cluster-api.js';
import { ROOT, TOOL_CACHE } from '#hack/lab/paths.js';
import { run } from '#hack/lab/processes.js';
import { eventually } from '#hack/lab/wait.js';
import { Kubectl } from './kubectl.js';

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS) || 600_000;

export const MANAGER = { name: 'capo-ts-controller-manager', namespace: ['-n', 'capo-ts-system'] };

/** Once a test has begun it has `guests`, `cloud`, `management`, `clusterctl`, and a user's `shell`. */
export const lab = {};

export async function startLab() {
  lab.guests = await GuestCloud.start();
  lab.cloud = lab.guests.cloud;
  const access = await bootManagementNode(lab.cloud);
  lab.management = new Kubectl(access);
  const options = await installProviders(access);
  lab.clusterctl = (args, env) => clusterctl(access, args, { ...options, env });
  lab.shell = (script, cwd = access.directory) => {
    const path = `capo-ts() { "$CAPO_TS" "$@"; }; PATH=$TOOLS:$PATH`;
    const ours = { CAPO_TS: join(ROOT, 'dist/cli/main.js'), TOOLS: join(TOOL_CACHE, 'bin'), KUBECACHEDIR: cwd };
    const all = clusterctlEnvironment(access, { ...options, env: ours });
    return run('bash', ['-ec', `${path}\n${script}`], { cwd, env: all });
  };
}

/** Tries again until `attempt` stops throwing. Each attempt runs kubectl, so the pauses are long. */
export const soon = (attempt) => eventually(attempt, { timeoutMs: PATIENCE_MS, longestPauseMs: 3000 });

/** A `describe` whose tests build on each other. After a failure it prints what somebody would look at first. */
export function inLab(title, define) {
  describe(title, function () {
    this.timeout(0).slow(0);
    before('start the lab', () => lab.guests ?? startLab());
    afterEach('report', async function () {
      if (this.currentTest.state === 'failed') console.log(await lab.management.overview('cluster-api,pods'));
    });
    define();
  });
}
