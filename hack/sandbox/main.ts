import { once } from 'node:events';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { kubectl } from '../lab/control-plane.js';
import { adminClient, startKubelet } from '../lab/kubelet.js';
import { installPrograms, startManagementCluster } from '../lab/management-cluster.js';
import { CAPO_TS, Manager } from '../lab/manager.js';
import { accountIn, localAccount, signIn, type OpenStackApi } from '../lab/openstack-api.js';
import { runMain } from '../lab/processes.js';
import { withProgress } from '../lab/progress.js';
import { tool } from '../lab/tools.js';
import { startCloud } from '../sim/cloud.js';
import { example, type Choices } from './example.js';
import { SandboxState } from './state.js';
import { deleteEverything, tour, type Stage } from './tour.js';

const never = new AbortController().signal;

async function setStage(api: OpenStackApi, patienceMs: number, directory?: string): Promise<Stage> {
  await installPrograms();
  const { plane, webhookPort } = await withProgress('Starting Kubernetes and Cluster API', () =>
    startManagementCluster({ directory }),
  );
  await withProgress('Starting capo-ts', () => Manager.start(plane, { webhookPort }));
  await startKubelet(plane, never);
  return { plane, kube: await adminClient(plane), api, signal: never, patienceMs };
}

/** In a terminal, leaves the sandbox to the user until Ctrl-C. */
async function linger({ plane, signal }: Stage): Promise<void> {
  if (!process.stdout.isTTY || signal.aborted) return;
  console.log(`
The sandbox is yours until Ctrl-C. In another terminal:

  export KUBECONFIG=${plane.kubeconfig}
  export PATH="$PATH:${dirname(await tool('kubectl'))}"
  kubectl get openstackmachines
  kubectl scale machinedeployment sandbox-md --replicas 5
  ${CAPO_TS} hosts

The logs are in ${plane.directory}.`);
  await once(signal, 'abort');
}

/** Nothing outlives the process, so Ctrl-C needs no handling. */
async function onSimulatedCloud(choices: Choices): Promise<void> {
  const cloud = await startCloud({ buildMs: 2000 });
  const api = await signIn(accountIn(cloud.cloudsYaml(), 'demo'));
  const stage = await setStage(api, 120_000);
  await tour(stage, example(api.account, choices), (server) => cloud.migrate(server));
  await linger(stage);
}

/** Aborts at the first request to stop. A later one ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      firstAt ||= Date.now();
      // npm passes Ctrl-C on, so one key press can arrive twice.
      if (name === 'SIGINT' && Date.now() - firstAt > 1000) process.exit(130);
      controller.abort(new Error('interrupted'));
    });
  }
  // The clean-up must go on after the terminal has been closed.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  return controller.signal;
}

async function onRealCloud(name: string, choices: Choices): Promise<void> {
  const api = await signIn(await localAccount(name));
  const state = new SandboxState(name);
  process.once('exit', () => {
    if (state.ownsResources)
      console.error(`Resources may be left on "${name}". Start the sandbox on it again, and it deletes them first.`);
    else state.remove();
  });
  const stage = await setStage(api, 600_000, state.directory);
  const cleanUp = async (): Promise<void> => {
    await withProgress(`Deleting what the sandbox made on "${name}"`, () => deleteEverything(stage));
    state.ownsResources = false;
  };
  if (state.ownsResources) {
    await cleanUp();
    await kubectl(stage.plane, ['delete', 'secrets', '--all']);
  }

  const interruptible = { ...stage, signal: interruption() };
  state.ownsResources = true;
  try {
    await tour(interruptible, example(api.account, choices));
    await linger(interruptible);
  } catch (error) {
    interruptible.signal.throwIfAborted();
    throw error;
  } finally {
    await cleanUp();
  }
}

await runMain(async () => {
  const { cloud, ...choices } = new Command('npm start --')
    .description('Runs Kubernetes, Cluster API and capo-ts on this machine, and shows a small cluster coming up.')
    .option('--cloud <name>', 'use this cloud of your clouds.yaml, not a simulated one; it is cleaned up at the end')
    .option('--image <name or id>', 'the image to boot (default: ubuntu-24.04)')
    .option('--flavor <name or id>', 'the flavor of the three servers (default: m1.small)')
    .option('--external-network <name or id>', 'needed if the cloud has several')
    .parse()
    .opts<Choices & { cloud?: string }>();
  await (cloud === undefined ? onSimulatedCloud(choices) : onRealCloud(cloud, choices));
  process.exit(0);
});
