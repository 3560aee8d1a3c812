import { collectDefaultMetrics } from 'prom-client';
import { webhooks } from '../../api/webhooks.js';
import type { KubeClient } from '../../runtime/client.js';
import { systemClock } from '../../runtime/clock.js';
import { authorized, healthResponder, metricsResponder } from '../../runtime/diagnostics.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/log.js';
import { registry } from '../../runtime/metrics.js';
import { serve, type Responder, type ServerOptions } from '../../runtime/server.js';
import { webhookResponder } from '../../runtime/webhook.js';
import type { RunFlags } from './flags.js';

interface Process {
  kube: KubeClient;
  log: Logger;
  signal: AbortSignal;
  /** Whether the controllers run here, with their caches filled. */
  synced: () => boolean;
}

/** Starts the servers that every replica runs, whether or not it leads. Returns a function that stops them. */
export async function startServers(flags: RunFlags, { kube, log, signal, synced }: Process) {
  const stops: (() => Promise<void>)[] = [];
  const stopAll = async (): Promise<void> => {
    await Promise.all(stops.map((stop) => stop()));
  };
  const start = async (options: Omit<ServerOptions, 'log'>, respond: Responder, advice: string): Promise<void> => {
    try {
      stops.push(await serve({ ...options, log, draining: signal }, respond));
    } catch (error) {
      await stopAll();
      throw new Error(`cannot serve ${options.name}: ${messageOf(error)}; ${advice}`);
    }
  };
  const tls = {
    certDirectory: flags.webhookCertDir,
    minVersion: flags.tlsMinVersion,
    ciphers: flags.tlsCipherSuites?.length ? flags.tlsCipherSuites : undefined,
  };

  if (flags.webhookPort > 0) {
    const address = { host: flags.webhookHost, port: flags.webhookPort };
    const advice = 'check --webhook-cert-dir and --webhook-port, or pass --webhook-port=0 to serve none';
    await start({ name: 'webhooks', address, tls }, webhookResponder(webhooks), advice);
  }
  if (flags.diagnosticsAddress) {
    // The default of 10 ms would wake an idle manager a hundred times a second.
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 500 });
    const options = { name: 'metrics', address: flags.diagnosticsAddress };
    if (flags.insecureDiagnostics) await start(options, metricsResponder, 'check --diagnostics-address');
    else {
      const advice =
        'check --diagnostics-address and --webhook-cert-dir, or pass --insecure-diagnostics for plain HTTP';
      await start({ ...options, tls }, authorized(metricsResponder, kube, systemClock, signal), advice);
    }
  }
  if (flags.healthAddr) {
    // Readiness cannot wait for the caches: filling them needs conversion, and only a ready pod gets webhook calls.
    const checks = { '/healthz': () => true, '/readyz': () => !signal.aborted, '/syncedz': synced };
    await start({ name: 'health checks', address: flags.healthAddr }, healthResponder(checks), 'check --health-addr');
  }
  return stopAll;
}
