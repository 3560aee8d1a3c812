import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { freePort } from './ports.js';
import { Daemon, run, scratchDirectory } from './processes.js';
import { installTools, tool, type Tool } from './tools.js';

export const CONTROL_PLANE_TOOLS: Tool[] = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];

/** How to reach a control plane. Plain data, so that another process can be handed it. */
export interface KubeAccess {
  url: string;
  /** The path of an administrator's kubeconfig. */
  kubeconfig: string;
  /** Holds the logs, and anything else that should go when the control plane does. */
  directory: string;
  /** Holds tls.crt and tls.key, good for 127.0.0.1. The API server and every webhook serve them. */
  certDirectory: string;
}

export function certificateOf(plane: KubeAccess): Buffer {
  return readFileSync(join(plane.certDirectory, 'tls.crt'));
}

export function kubeconfigFor(plane: KubeAccess, token: string): string {
  const cluster = { server: plane.url, 'certificate-authority-data': certificateOf(plane).toString('base64') };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'lab', cluster }],
    users: [{ name: 'lab', user: { token } }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    'current-context': 'lab',
  });
}

/** All that kubectl and clusterctl need of a cluster. */
export type CommandAccess = Pick<KubeAccess, 'kubeconfig' | 'directory'>;

/** Runs kubectl as the administrator. */
export async function kubectl(plane: CommandAccess, args: readonly string[], input?: string): Promise<string> {
  const env = { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: join(plane.directory, 'kubectl-cache') };
  return run(await tool('kubectl'), args, { input, env });
}

export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

async function daemon(plane: KubeAccess, name: Tool, args: string[], ready?: () => Promise<void>): Promise<Daemon> {
  return new Daemon({ command: await tool(name), args, logFile: join(plane.directory, `${name}.log`), ready });
}

async function etcd(plane: KubeAccess, url: string): Promise<Daemon> {
  const peer = `http://127.0.0.1:${await freePort()}`;
  const args = flags({
    'data-dir': join(plane.directory, 'etcd'),
    'listen-client-urls': url,
    'advertise-client-urls': url,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
    'unsafe-no-fsync': true,
  });
  return daemon(plane, 'etcd', args);
}

/** Has a JSON line for each write that a ServiceAccount has asked for, refused or not. */
export function auditLogOf(plane: KubeAccess): string {
  return join(plane.directory, 'audit.log');
}

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    {
      level: 'Metadata',
      userGroups: ['system:serviceaccounts'],
      verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'],
    },
  ],
};

function apiServer(plane: KubeAccess, etcdUrl: string): Promise<Daemon> {
  const token = randomBytes(16).toString('hex');
  const tokens = join(plane.directory, 'tokens.csv');
  writeFileSync(tokens, `${token},admin,admin,system:masters\n`);
  const signingKey = join(plane.directory, 'service-accounts.key');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(signingKey, privateKey.export({ type: 'sec1', format: 'pem' }));
  const auditPolicy = join(plane.directory, 'audit-policy.json');
  writeFileSync(auditPolicy, JSON.stringify(AUDIT_POLICY));

  const args = flags({
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': new URL(plane.url).port,
    'endpoint-reconciler-type': 'none',
    'cert-dir': plane.certDirectory,
    'token-auth-file': tokens,
    'authorization-mode': 'RBAC',
    'service-cluster-ip-range': '10.96.0.0/24',
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    'enable-priority-and-fairness': false,
    'audit-policy-file': auditPolicy,
    'audit-log-path': auditLogOf(plane),
    'audit-log-maxsize': 10_000,
  });
  return daemon(plane, 'kube-apiserver', args, async () => {
    // The API server makes its own certificate, which spares us a dependency on openssl.
    for (const type of ['crt', 'key']) {
      copyFileSync(join(plane.certDirectory, `apiserver.${type}`), join(plane.certDirectory, `tls.${type}`));
    }
    const dispatcher = new Agent({ connect: { ca: certificateOf(plane) }, headersTimeout: 10_000 });
    try {
      const headers = { authorization: `Bearer ${token}` };
      const { statusCode, body } = await request(`${plane.url}/readyz`, { dispatcher, headers });
      const answer = await body.text();
      if (statusCode !== 200) throw new Error(answer);
    } finally {
      await dispatcher.destroy();
    }
    writeFileSync(plane.kubeconfig, kubeconfigFor(plane, token), { mode: 0o600 });
  });
}

function controllerManager(plane: KubeAccess): Promise<Daemon> {
  const args = flags({
    kubeconfig: plane.kubeconfig,
    'secure-port': 0,
    'leader-elect': false,
    'kube-api-qps': 500,
    'kube-api-burst': 500,
    controllers: 'garbagecollector,namespace,serviceaccount,clusterrole-aggregation',
  });
  return daemon(plane, 'kube-controller-manager', args);
}

/** Real etcd, kube-apiserver and kube-controller-manager on free loopback ports. With no nodes, no Pod ever runs. */
export class ControlPlane implements KubeAccess {
  readonly kubeconfig: string;
  readonly certDirectory: string;
  readonly #daemons: Daemon[] = [];
  #apiServer: Daemon | undefined;

  private constructor(
    readonly url: string,
    readonly directory: string,
  ) {
    this.kubeconfig = join(directory, 'kubeconfig');
    this.certDirectory = join(directory, 'certs');
    mkdirSync(this.certDirectory, { recursive: true, mode: 0o700 });
  }

  /**
   * `prepare` runs before the garbage collector starts, which would take up to 30 s to notice a later CRD.
   * A `directory` outlives this process, and a later control plane in it has the same objects.
   */
  static async start(prepare?: (plane: ControlPlane) => Promise<void>, directory?: string): Promise<ControlPlane> {
    await installTools(...CONTROL_PLANE_TOOLS);
    const plane = new ControlPlane(`https://127.0.0.1:${await freePort()}`, directory ?? scratchDirectory('kube'));
    try {
      const etcdUrl = `http://127.0.0.1:${await freePort()}`;
      await plane.run(await etcd(plane, etcdUrl));
      plane.#apiServer = await plane.run(await apiServer(plane, etcdUrl));
      await prepare?.(plane);
      await plane.run(await controllerManager(plane));
    } catch (error) {
      await plane.stop();
      throw error;
    }
    return plane;
  }

  /** Starts a program that stops with the control plane. */
  run(daemon: Daemon): Promise<Daemon> {
    this.#daemons.push(daemon);
    return daemon.start();
  }

  /** Kills the API server, waits for `meanwhile`, and starts it again on the same port and data. */
  async restart(meanwhile?: () => Promise<void>): Promise<void> {
    await this.#apiServer?.stop();
    await meanwhile?.();
    await this.#apiServer?.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.#daemons.map((daemon) => daemon.stop()));
  }
}
