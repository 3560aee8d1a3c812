import { existsSync } from 'node:fs';
import { goBuild, type GoProgram } from '../lab/go.js';
import { withProgress } from '../lab/progress.js';
import { installFromConda, KUBERNETES } from '../lab/tools.js';
import { unlessCurrent } from './cache.js';
import { inCache } from './paths.js';

const CONDA_PACKAGES = [`kubernetes-node=${KUBERNETES}`, `kubernetes-server=${KUBERNETES}`, 'coredns'];

export const condaProgram = (name: string): string => inCache('conda/bin', name);

export function installCondaPrograms(): Promise<void> {
  const path = inCache('conda');
  const activity = 'Installing Kubernetes and CoreDNS from conda-forge';
  return unlessCurrent({ path, inputs: CONDA_PACKAGES, activity }, () => installFromConda(path, CONDA_PACKAGES));
}

/** The last release with its programs in its Go module. */
export const CERT_MANAGER_VERSION = 'v1.11.5';
export const CERT_MANAGER = `github.com/cert-manager/cert-manager@${CERT_MANAGER_VERSION}`;

/** What no package has in a version that serves. */
export const GO_PROGRAMS = {
  // conda-forge's lacks flags and probe paths that kubeadm uses.
  etcd: { module: 'go.etcd.io/etcd/server/v3@v3.6.5' },
  'openstack-cloud-controller-manager': {
    module: 'k8s.io/cloud-provider-openstack@v1.34.1',
    folder: 'cmd/openstack-cloud-controller-manager',
  },
  flanneld: { module: 'github.com/flannel-io/flannel@v0.27.4', cgo: true },
  // The CNI plugin, as it was before it moved to a module of its own.
  flannel: { module: 'github.com/containernetworking/plugins@v0.9.1', folder: 'plugins/meta/flannel' },
  'cert-manager-controller': { module: CERT_MANAGER, folder: 'cmd/controller' },
  'cert-manager-cainjector': { module: CERT_MANAGER, folder: 'cmd/cainjector' },
  'cert-manager-webhook': { module: CERT_MANAGER, folder: 'cmd/webhook' },
  'source-controller': { module: 'github.com/fluxcd/source-controller@v1.7.3' },
  'kustomize-controller': { module: 'github.com/fluxcd/kustomize-controller@v1.7.3' },
} satisfies Record<string, GoProgram>;

export type GoProgramName = keyof typeof GO_PROGRAMS;

/** The path of a program, built first if need be. */
export async function goProgram(name: GoProgramName): Promise<string> {
  const program = GO_PROGRAMS[name];
  const path = inCache('go', program.module, name);
  if (!existsSync(path)) await withProgress(`Building ${name} with Go (once)`, () => goBuild(program, path));
  return path;
}
