import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { redirectWebhooks, standInForCertManager } from './components.js';
import { flags, kubectl, type CommandAccess, type ControlPlane, type KubeAccess } from './control-plane.js';
import { goBuild, goSource } from './go.js';
import { TOOL_CACHE } from './paths.js';
import { freePort } from './ports.js';
import { Daemon, fetchText, run, type Environment } from './processes.js';
import { withProgress } from './progress.js';
import { tool } from './tools.js';

export const CLUSTER_API_VERSION = 'v1.13.6';
const MODULE = `sigs.k8s.io/cluster-api@${CLUSTER_API_VERSION}`;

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

export const PROVIDERS = [CORE, ...KUBEADM];

const providersFor = ({ kubeadm }: ClusterApiOptions): Provider[] => (kubeadm ? PROVIDERS : [CORE]);
export const program = (name: string): string => join(TOOL_CACHE, 'bin', name);
export const release = ({ label }: Provider, file = ''): string =>
  join(TOOL_CACHE, 'repository', label, CLUSTER_API_VERSION, file);

async function build(provider: Provider): Promise<void> {
  await goBuild({ module: MODULE, folder: provider.folder }, program(provider.label));
  if (provider === CORE) await goBuild({ module: MODULE, folder: 'cmd/clusterctl' }, program('clusterctl'));
  const source = await goSource(MODULE);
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
  /** Entries for the `providers` of clusterctl's configuration, besides or in place of Cluster API's own. */
  providers?: { name: string; type: string; url: string }[];
  /** The cert-manager that `init` installs. */
  certManager?: { url: string; version: string };
  /** Values for the variables in components and templates. */
  env?: Environment;
}

/** Writes a configuration with local repositories only, and gives the variables with which clusterctl uses it. */
export function clusterctlEnvironment(plane: CommandAccess, options: ClusterctlOptions = {}): Environment {
  const own = PROVIDERS.map((each) => ({ name: each.name, type: each.type, url: release(each, 'components.yaml') }));
  const config = { providers: [...own, ...(options.providers ?? [])], 'cert-manager': options.certManager };
  const home = mkdtempSync(join(plane.directory, 'clusterctl-'));
  mkdirSync(join(home, 'cluster-api'));
  writeFileSync(join(home, 'cluster-api/clusterctl.yaml'), JSON.stringify(config));
  return {
    KUBECONFIG: plane.kubeconfig,
    XDG_CONFIG_HOME: home,
    CLUSTERCTL_DISABLE_VERSIONCHECK: 'true',
    CLUSTER_TOPOLOGY: 'true',
    ...options.env,
  };
}

/** Runs clusterctl as the administrator. */
export function clusterctl(plane: CommandAccess, args: string[], options?: ClusterctlOptions): Promise<string> {
  return run(program('clusterctl'), args, { env: clusterctlEnvironment(plane, options) });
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
