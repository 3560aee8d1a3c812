import { randomUUID, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { digest } from '../../cloud/ownership/mark.js';
import { startManager } from '../../controllers/manager.js';
import { whileCapoIsAway } from '../../controllers/takeover/gate.js';
import { whenAborted } from '../../runtime/abort.js';
import { KubeClient } from '../../runtime/client.js';
import { systemClock as clock } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import { loadConnection, type Connection } from '../../runtime/kubeconfig.js';
import { Election, type ElectionOptions, type Term } from '../../runtime/leader.js';
import { createLogger, type Logger } from '../../runtime/log.js';
import type { RunFlags } from './flags.js';
import { startServers } from './servers.js';

/** This is shorter than the pod's grace period: 30 seconds by default, and 10 in CAPO's Deployment. */
const STOP_DEADLINE_MS = 8000;
/** The API server goes on calling a pod's webhooks until the Service has dropped it. */
const KEEP_SERVING_MS = 5000;

/** Runs until SIGTERM or SIGINT. */
export async function runManager(flags: RunFlags, warnings: string[]): Promise<void> {
  const log = createLogger(flags.v >= 5 ? 'trace' : flags.v >= 3 ? 'debug' : 'info');
  for (const warning of warnings) log.warn(warning);
  const { signal, webhooksDrained } = stopSignal(log);
  const connection = await loadConnection(flags);
  const caCerts = flags.caCerts ? await readCertificates(flags.caCerts) : undefined;
  let synced = false;

  const lead = async ({ signal, beforeWrite }: Pick<Term, 'signal'> & Partial<Term>): Promise<void> => {
    const kube = new KubeClient(connection, { beforeWrite });
    const options = { kube, clock, log, beforeWrite, caCerts, ...settings(flags) };
    try {
      await whileCapoIsAway({ kube, clock, log, signal, namespaces: flags.capoNamespaces }, async (signal) => {
        const { stopped } = await startManager({ ...options, signal });
        synced = !signal.aborted;
        if (synced) log.info('the controllers are running');
        await stopped;
        synced = false;
      });
    } finally {
      synced = false;
      await kube.close();
    }
  };

  // The time-out leaves room for a second request before the renew deadline.
  const leaseClient = new KubeClient(connection, { timeoutMs: flags.leaderElectRenewDeadline / 2 });
  const authClient = new KubeClient(connection);
  const stopServers = await startServers(flags, { kube: authClient, log, signal, synced: () => synced });
  try {
    if (flags.leaderElect) await new Election(leaseClient, election(flags, connection, log)).run(signal, lead);
    else await lead({ signal });
    if (flags.webhookPort > 0) await webhooksDrained;
  } finally {
    await Promise.all([stopServers(), leaseClient.close(), authClient.close()]);
  }
  log.info('stopped');
}

function settings(flags: RunFlags) {
  return {
    namespace: flags.namespace || undefined,
    watchFilter: flags.watchFilter || undefined,
    syncPeriodMs: flags.syncPeriod,
    pollIntervalMs: flags.pollInterval,
    pollBudget: flags.pollBudget,
    resourcePollIntervalMs: flags.resourcePollInterval,
    settleMs: flags.settleTime,
    nodeDiagnosisDelayMs: flags.nodeDiagnosisDelay,
    cloudTimeoutMs: flags.cloudTimeout,
    namespaceMemoryMiB: flags.namespaceMemory,
    workers: {
      cluster: flags.openstackclusterConcurrency,
      machine: flags.openstackmachineConcurrency,
      template: flags.openstackmachinetemplateConcurrency,
    },
  };
}

function election(flags: RunFlags, connection: Connection, log: Logger): ElectionOptions {
  const { namespace = '', watchFilter = '' } = flags;
  // Managers that watch different namespaces or filters each have their own Lease.
  const suffix = digest(`${namespace}/${watchFilter}`, 10);
  return {
    lease: {
      name: namespace || watchFilter ? `capo-ts-leader-${suffix}` : 'capo-ts-leader',
      namespace: flags.leaderElectNamespace || (connection.namespace ?? 'capo-ts-system'),
    },
    identity: `${hostname()}_${randomUUID()}`,
    leaseDurationMs: flags.leaderElectLeaseDuration,
    renewDeadlineMs: flags.leaderElectRenewDeadline,
    retryPeriodMs: flags.leaderElectRetryPeriod,
    clock,
    monotonic: () => performance.now(),
    log,
  };
}

async function readCertificates(path: string): Promise<string> {
  try {
    const pem = await readFile(path, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw new Error(`--ca-certs: cannot read PEM certificates from ${path}: ${messageOf(error)}`);
  }
}

/** `webhooksDrained` resolves after the signal, once no more webhook calls are expected. */
function stopSignal(log: Logger): { signal: AbortSignal; webhooksDrained: Promise<void> } {
  const stop = new AbortController();
  const noMoreCalls = new AbortController();
  const giveUp = (): never => {
    log.error('leaving without a clean stop');
    process.exit(1);
  };
  for (const name of ['SIGTERM', 'SIGINT']) {
    process.on(name, () => {
      if (stop.signal.aborted) giveUp();
      log.info({ signal: name }, 'stopping');
      setTimeout(giveUp, STOP_DEADLINE_MS).unref();
      // We wait only after the kubelet's SIGTERM. A manager that is stopped with Ctrl-C has no Service.
      setTimeout(() => noMoreCalls.abort(), name === 'SIGTERM' ? KEEP_SERVING_MS : 0).unref();
      stop.abort();
    });
  }
  return { signal: stop.signal, webhooksDrained: whenAborted(noMoreCalls.signal) };
}
