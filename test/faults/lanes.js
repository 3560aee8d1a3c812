// Runs overlap, so that one run's waits for the API server cost nothing. Each has a lane to itself: a namespace and a
// proxy to the API server, both used again by the next run.

import { randomBytes } from 'node:crypto';
import { clusterApiComponents } from '#hack/lab/cluster-api.js';
import { installProvider, ourComponents } from '#hack/lab/components.js';
import { ControlPlane } from '#hack/lab/control-plane.js';
import { resourceOf } from '#hack/lab/kinds.js';
import { adminClient } from '#hack/lab/kubelet.js';
import { startKubeProxy } from '#hack/proxy/kubernetes.js';
import { serverDefinition } from '../integration/takeover/capo.js';
import { beforeExit } from '../support/hooks.js';
import { BOOTSTRAP_DATA, secret } from '../support/manifests.js';
import { never } from '../support/planes.js';

export const FULL = process.env.FAULTS === 'all';

const WIDTH = Number(process.env.TEST_CONCURRENCY) || 4;

let shared;
const freeLanes = [];

/** The kinds of Cluster API, of the provider and of CAPO, with no webhook and no manager. */
async function startPlane() {
  const plane = await ControlPlane.start(async (plane) => {
    const ours = `${await ourComponents()}\n---\n${JSON.stringify(serverDefinition)}`;
    const components = [await clusterApiComponents(), ours];
    await Promise.all(components.map((each) => installProvider(plane, each)));
  });
  beforeExit(() => plane.stop());
  return { plane, kube: await adminClient(plane) };
}

async function openLane() {
  const { plane, kube } = await (shared ??= startPlane());
  const namespace = `lane-${randomBytes(3).toString('hex')}`;
  await kube.create(resourceOf('Namespace'), { metadata: { name: namespace } }, never);
  const bootstrap = secret('bootstrap', { value: BOOTSTRAP_DATA, format: 'cloud-config' });
  await kube.create(resourceOf('Secret'), { ...bootstrap, metadata: { name: 'bootstrap', namespace } }, never);
  return { kube, namespace, proxy: await startKubeProxy({ kubeconfig: plane.kubeconfig }) };
}

export async function inLane(run) {
  const lane = freeLanes.pop() ?? (await openLane());
  const outcome = await run(lane);
  // A run that fails leaves objects behind.
  if (outcome.failure) await lane.proxy.stop();
  else freeLanes.push(lane);
  return outcome;
}

/** Calls `work` for each job, a few at a time, until `next` has none left. */
export async function overlap(next, work) {
  const worker = async () => {
    for (let job = next(); job !== undefined; job = next()) await work(job);
  };
  await Promise.all(Array.from({ length: WIDTH }, worker));
}

/** Gives a function that prints a line of progress, but not more often than every few seconds. */
export function progress() {
  let printedAt = Date.now();
  return (line) => {
    if (Date.now() - printedAt < 15_000) return;
    printedAt = Date.now();
    console.log(`      ${line}`);
  };
}
