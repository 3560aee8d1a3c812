import type { SecureVersion } from 'node:tls';
import type { Address } from '../../runtime/server.js';

/** The flags of `capo-ts run`, as parsed. Durations are in milliseconds. */
export interface RunFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  watchFilter?: string;
  capoNamespaces: string[];
  caCerts?: string;
  namespaceMemory?: number;
  pollInterval?: number;
  resourcePollInterval?: number;
  pollBudget?: number;
  syncPeriod?: number;
  settleTime?: number;
  nodeDiagnosisDelay?: number;
  cloudTimeout?: number;
  openstackclusterConcurrency?: number;
  openstackmachineConcurrency?: number;
  openstackmachinetemplateConcurrency?: number;
  leaderElect?: boolean;
  leaderElectNamespace?: string;
  leaderElectLeaseDuration: number;
  leaderElectRenewDeadline: number;
  leaderElectRetryPeriod: number;
  healthAddr: Address | false;
  diagnosticsAddress: Address | false;
  insecureDiagnostics?: boolean;
  webhookHost?: string;
  webhookPort: number;
  webhookCertDir: string;
  tlsMinVersion: SecureVersion;
  tlsCipherSuites?: string[];
  v: number;
}
