import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { redirectWebhooks, standInForCertManager } from './components.js';
import { flags, kubectl, type ControlPlane, type KubeAccess } from './control-plane.js';
import { TOOL_CACHE } from './paths.js';
import { freePort } from './ports.js';
import { Daemon, fetchText, run, type Environment } from './processes.js';
import { withProgress } from './progress.js';
import { tool } from './tools.js';

const MODULE = 'sigs.k8s.io/cluster-api';
export const CLUSTER_API_VERSION = 'v1.13.6';

const CORE = { label: 'cluster-api', name: 'cluster-api', type: 'CoreProvider', folder: '' };
const KUBEADM = [
  { label: 'bootstrap-kubeadm', name: 'kubeadm', type: 'BootstrapProvider', folder: 'bootstrap/kubeadm' },
  { label: 'control-plane-kubeadm', name: 'kubeadm', type: 'ControlPlaneProvider', folder: 'controlplane/kubeadm' },
];
type Provider = typeof CORE;

export interface ClusterApiOptions {
  /** Adds the kubeadm bootstrap and control plane providers. */
  kubeadm?: boolean;
}

const providersFor = ({ kubeadm }: ClusterApiOptions): Provider[] => (kubeadm ? [CORE, ...KUBEADM] : [CORE]);
const program = (name: string): string => join(TOOL_CACHE, 'bin', name);
const release = ({ label }: Provider, file = ''): string =>
  join(TOOL_CACHE, 'repository', label, CLUSTER_API_VERSION, file);

async function goInstall(folder: string, name: string): Promise<void> {
  mkdirSync(program(''), { recursive: true });
  // Go names the program after its folder, and both kubeadm providers have the same one.
  const output = mkdtempSync(join(TOOL_CACHE, 'building-'));
  try {
    const source = `${posix.join(MODULE, folder)}@${CLUSTER_API_VERSION}`;
    const env = { GOBIN: output, CGO_ENABLED: '0' };
    await run(await tool('go'), ['install', '-gcflags=all=-dwarf=false', '-ldflags=-s -w', source], { env });
    for (const built of readdirSync(output)) renameSync(join(output, built), program(name));
  } finally {
    rmSync(output, { recursive: true });
  }
}

async function build(provider: Provider): Promise<void> {
  await goInstall(provider.folder, provider.label);
  if (provider === CORE) await goInstall('cmd/clusterctl', 'clusterctl');
  const modules = await run(await tool('go'), ['env', 'GOMODCACHE']);
  const source = join(modules.trim(), `${MODULE}@${CLUSTER_API_VERSION}`);
  const components = await run(await tool('kustomize'), ['build', join(source, provider.folder, 'config/default')]);
  mkdirSync(release(provider), { recursive: true });
  writeFileSync(release(provider, 'components.yaml'), components);
  // Last, because it marks the provider as built.
  writeFileSync(release(provider, 'metadata.yaml'), readFileSync(join(source, 'metadata.yaml')));
}

/** Builds Cluster API and clusterctl from source into the tool cache, unless they are there. */
export async function buildClusterApi(options: ClusterApiOptions = {}): Promise<void> {
  for (const provider of providersFor(options)) {
    if (existsSync(release(provider, 'metadata.yaml'))) continue;
    const duration = provider === CORE ? 'a few minutes' : 'under a minute';
    await withProgress(`Building ${provider.label} ${CLUSTER_API_VERSION} with Go (once; ${duration})`, () =>
      build(provider),
    );
  }
}

export interface ClusterctlOptions {
  /** Entries for the `providers` of clusterctl's configuration, besides Cluster API's own. */
  providers?: { name: string; type: string; url: string }[];
  /** Values for the variables in components and templates. */
  env?: Environment;
}

/** Runs clusterctl as the administrator, with local repositories only. */
export function clusterctl(plane: KubeAccess, args: string[], options: ClusterctlOptions = {}): Promise<string> {
  const own = [CORE, ...KUBEADM].map((each) => ({
    name: each.name,
    type: each.type,
    url: release(each, 'components.yaml'),
  }));
  const config = join(plane.directory, `clusterctl-${randomUUID()}.yaml`);
  writeFileSync(config, JSON.stringify({ providers: [...own, ...(options.providers ?? [])] }));
  return run(program('clusterctl'), [...args, '--config', config], {
    env: {
      KUBECONFIG: plane.kubeconfig,
      XDG_CONFIG_HOME: plane.directory,
      CLUSTERCTL_DISABLE_VERSIONCHECK: 'true',
      CLUSTER_TOPOLOGY: 'true',
      ...options.env,
    },
  });
}

/** `clusterctl init`, once. Its Deployments never run, so nothing serves the webhooks until `runClusterApi`. */
export async function installClusterApi(plane: KubeAccess, options: ClusterApiOptions = {}): Promise<void> {
  await buildClusterApi(options);
  if (await kubectl(plane, ['get', 'namespace', 'capi-system', '--ignore-not-found'])) return;
  await standInForCertManager(plane);
  const kubeadm = options.kubeadm ? `kubeadm:${CLUSTER_API_VERSION}` : '-';
  const core = `cluster-api:${CLUSTER_API_VERSION}`;
  await clusterctl(plane, ['init', ...flags({ core, bootstrap: kubeadm, 'control-plane': kubeadm })]);
}

/** Cluster API's kinds alone, with no webhooks and no managers, for those who set owner references themselves. */
export async function clusterApiComponents(): Promise<string> {
  await buildClusterApi();
  return readFileSync(release(CORE, 'components.yaml'), 'utf8');
}

async function runManager(plane: ControlPlane, { label }: Provider): Promise<void> {
  const webhookPort = await freePort();
  const health = `127.0.0.1:${await freePort()}`;
  await redirectWebhooks(plane, label, webhookPort);
  const args = flags({
    kubeconfig: plane.kubeconfig,
    'webhook-cert-dir': plane.certDirectory,
    'webhook-port': webhookPort,
    'health-addr': health,
    'diagnostics-address': 0,
    'kube-api-qps': 500,
    'kube-api-burst': 500,
    // The rate limit allows an object one reconcile a second, which would hide our own speed.
    'feature-gates': 'ClusterTopology=true,KubeadmBootstrapFormatIgnition=true,ReconcilerRateLimiting=false',
  });
  const logFile = join(plane.directory, `${label}.log`);
  const ready = (): Promise<string> => fetchText(`http://${health}/readyz`);
  await plane.run(new Daemon({ command: program(label), args, logFile, ready }));
}

/** Runs the installed managers as processes, which stop with the control plane. */
export async function runClusterApi(plane: ControlPlane, options: ClusterApiOptions = {}): Promise<void> {
  await Promise.all(providersFor(options).map((provider) => runManager(plane, provider)));
}
