// Why a machine may have no Node, and what to do about it. A console can hold a join token, so every word of a
// diagnosis comes from this file, and none from the guest.
import type { Reason } from '../../../cloud/reasons.js';
import { UNINITIALIZED_TAINT } from '../../kubernetes/nodes.js';

export interface Cause {
  reason: Reason;
  message: string;
}

const CHECK_ENDPOINT =
  "check that the control plane is up, and that the load balancer's members and allowedCIDRs, the security groups and the router let the machine reach controlPlaneEndpoint";
const INSTALL_CONTROLLER =
  "install OpenStack's cloud controller manager in the workload cluster, or read its log if it is there";

export const CAUSES = {
  noDhcp: {
    reason: 'NoDHCPLease',
    message:
      "the guest got no address; check that its subnet has DHCP enabled, and ask the cloud's operator whether Neutron's DHCP service runs",
  },
  noMetadata: {
    reason: 'NoMetadata',
    message:
      "the guest could not read its metadata and bootstrap data; set configDrive: true in the machine's template, or check that its subnet has a route to the metadata service",
  },
  apiUnreachable: {
    reason: 'APIServerUnreachable',
    message: `kubeadm could not reach the Kubernetes API; ${CHECK_ENDPOINT}`,
  },
  apiSilent: {
    reason: 'APIServerUnreachable',
    message: `kubeadm is still at the point where it waits for the Kubernetes API to accept it; ${CHECK_ENDPOINT}`,
  },
  apiUnreachableFromManager: {
    reason: 'APIServerUnreachable',
    message:
      'kubeadm has finished, but the management cluster cannot reach the Kubernetes API to find the Node; check that allowedCIDRs, the security groups and the routes let it reach controlPlaneEndpoint',
  },
  tokenRefused: {
    reason: 'BootstrapFailed',
    message: "the cluster does not know kubeadm's join token, which may have expired; delete the Machine to replace it",
  },
  commandFailed: {
    reason: 'BootstrapFailed',
    message:
      'a command of the bootstrap data failed; check that the image has kubeadm in the right version, and check the kubeadm configuration and preKubeadmCommands',
  },
  kubeadmFinished: {
    reason: 'CloudControllerMissing',
    message: `kubeadm has finished, but no Node has the machine's providerID; ${INSTALL_CONTROLLER}`,
  },
  noProviderId: {
    reason: 'CloudControllerMissing',
    message: `the Node has registered, but has no providerID; ${INSTALL_CONTROLLER}`,
  },
  uninitialized: {
    reason: 'CloudControllerMissing',
    message: `the Node has registered, but still has the taint ${UNINITIALIZED_TAINT}; ${INSTALL_CONTROLLER}`,
  },
  otherProviderId: {
    reason: 'ProviderIDMismatch',
    message:
      "the Node with the server's name has another providerID than spec.providerID; make the kubelet's provider-id match, with a region only if the machine has its own identityRef.region, or delete that Node if it is left from an earlier server",
  },
  notMatched: {
    reason: 'CauseUnknown',
    message:
      "the Node has registered with the machine's providerID, but Cluster API has not found it; see the Cluster's condition RemoteConnectionProbe",
  },
  emptyConsole: {
    reason: 'CauseUnknown',
    message: 'the console is empty; check that the image boots, and that it logs to the serial console',
  },
  unknown: {
    reason: 'CauseUnknown',
    message:
      "the console shows no known fault, and the guest may only be slow; read the console, or the guest's journal",
  },
} satisfies Record<string, Cause>;

const each = (names: string[], advice: string) => names.map((name): [string, string] => [name, advice]);
const prefixed = (prefix: string, ...names: (string | number)[]) => names.map((name) => `${prefix}${name}`);
const MANIFESTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd'].map((name) => `${name}.yaml`);

/** kubeadm's preflight checks, by the names that it prints. */
const PREFLIGHT_ADVICE = new Map([
  ...each(['NumCPU', 'Mem'], 'use a larger flavor'),
  ...each(['Swap'], 'turn swap off in the image'),
  ...each(['CRI', 'ContainerRuntimeVersion'], "check the image's container runtime"),
  ...each(['ImagePull'], "check the subnet's DNS servers and its route to the registry"),
  ...each(['Hostname'], "check the Node's name in the kubeadm configuration"),
  ...each(['KubeletVersion', 'KubernetesVersion'], "use an image for the Machine's version of Kubernetes"),
  ...each(['SystemVerification'], 'use an image whose kernel and cgroups this kubeadm supports'),
  ...each(['ExternalEtcdVersion', 'ExternalEtcdClientCertificates'], 'check the external etcd and its certificates'),
  ...each(
    prefixed('FileContent--proc-sys-net-', 'ipv4-ip_forward', 'ipv6-conf-default-forwarding'),
    'turn IP forwarding on in the image',
  ),
  ...each(
    prefixed('FileContent--proc-sys-net-bridge-bridge-nf-call-', 'iptables', 'ip6tables'),
    'load br_netfilter in the image',
  ),
  ...each(
    prefixed('FileExisting-', 'conntrack', 'cp', 'crictl', 'ip', 'iptables', 'losetup', 'mount', 'nsenter'),
    'add the missing program to the image',
  ),
  ...each(
    [
      ...prefixed('Port-', 2379, 2380, 6443, 10250, 10257, 10259),
      ...prefixed('DirAvailable--', 'var-lib-etcd', 'etc-kubernetes-manifests'),
      ...prefixed('FileAvailable--etc-kubernetes-', 'kubelet.conf', 'bootstrap-kubelet.conf', 'pki-ca.crt'),
      ...prefixed('FileAvailable--etc-kubernetes-manifests-', ...MANIFESTS),
    ],
    'use an image in which Kubernetes has not run before',
  ),
]);

/** Of `printed`, only the checks that we know are named. */
export function preflightFailed(printed: string[]): Cause {
  const known = [...PREFLIGHT_ADVICE].filter(([name]) => printed.includes(name));
  const names = known.length > 0 ? ` (${known.map(([name]) => name).join(', ')})` : '';
  const advice = [...new Set(known.map(([, advice]) => advice))].join(', and ') || 'correct what the console names';
  return { reason: 'PreflightFailed', message: `kubeadm's preflight checks failed${names}; ${advice}` };
}

const PHASE_ADVICE = new Map([
  ...each(['preflight'], 'check that the join configuration and the version of Kubernetes suit this cluster'),
  ...each(['certs', 'kubeconfig', 'control-plane-prepare'], "check the cluster's certificates and the guest's clock"),
  ...each(
    ['kubelet-start', 'kubelet-wait-bootstrap'],
    "check the kubelet's arguments and its journal, and that no other Node has its name",
  ),
  ...each(
    ['wait-control-plane'],
    "check the kubelet's and the control plane's arguments, and that the machine can reach controlPlaneEndpoint",
  ),
  ...each(
    ['check-etcd', 'etcd-join', 'control-plane-join'],
    'check that etcd is healthy, and that the control plane machines reach each other on ports 2379 and 2380',
  ),
]);

/** `printed` is named only if it is a phase that we know. */
export function phaseFailed(printed: string): Cause {
  const [phase, advice = 'correct what the console names'] = [...PHASE_ADVICE].find(([name]) => name === printed) ?? [];
  return { reason: 'BootstrapFailed', message: `kubeadm failed${phase ? ` in its phase ${phase}` : ''}; ${advice}` };
}

/** `why` is our own text. */
export function consoleUnreadable(why: string): Cause {
  return { reason: 'CauseUnknown', message: `${why}; log in to the guest and read its journal` };
}
