// Reads from a console how far cloud-init or Ignition, and then kubeadm, have got.
import { CAUSES, phaseFailed, preflightFailed, type Cause } from './causes.js';

/** The guest chooses the text, so the work on it is bounded. */
const MAX_LENGTH = 256 * 1024;
const MAX_LINE_LENGTH = 1000;

/** Nova removes the escape character of a colour code, and leaves the rest. */
const COLOUR = /\p{Cc}?\[[\d;]{1,20}m/gu;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const KUBEADM = {
  started: /\[preflight\] Running pre-flight checks/,
  /** `kubeadm join` prints nothing between its own checks and the API's first answer, for up to five minutes. */
  pastDiscovery: /\[init\] Using|\[preflight\] (Reading configuration|Pulling images)|\[kubelet-start\]/,
  hasReachedApi: /\[preflight\] Reading configuration|\[kubelet-start\]/,
  failedCheck: /\[ERROR ([\w.-]+)\]/,
  failedPhase: /error execution phase ([a-z-]+)/,
  tokenRefused: /could not find a JWS signature|is invalid for this cluster or it has expired/,
  apiRequest: /cluster-info ConfigMap|kubeadm-config ConfigMap|bootstrap the admin user|phase (upload-c|mark-c|addon)/,
  noAnswer: /dial tcp|deadline exceeded|context deadline|Client\.Timeout|TLS handshake timeout|connection reset|EOF/,
  /** Under Ignition, kubeadm is a unit whose output goes to the journal. */
  finished: /This node has joined the cluster|control-plane has initialized successfully|Finished kubeadm\b/,
};

const COMMAND_FAILED = /Failed to run module scripts[-_]user|Failed to start kubeadm\b/;

/** Early attempts often fail on a healthy guest, so a failure counts only if no success follows it. */
const METADATA = {
  failed: anyOf(
    /No active metadata service found|Calling 'http:\/\/169\.254\.169\.254\S*' failed/,
    /No instance datasource found|no datasource found!|Used fallback datasource|Datasource DataSourceNone/,
    /GET error: .*169\.254\.169\.254|GET result: (Internal Server|Bad Gateway|Service Unavailable|Gateway Timeout)/,
    // systemd cuts the middle out of a long line, which takes most of a unit's name.
    /Failed to start .*(Flatcar Metadata Agent|Afterburn \(Metadata\))\./,
  ),
  read: /Datasource DataSource(?!None)|GET result: OK|Ignition finished successfully/,
};

const NETWORK = {
  /** cloud-init's table of devices. Its rows are: device, up, address, mask, scope, hardware address. */
  table: /ci-info: \++Net device info/,
  device: /ci-info: \| +(?!lo |docker|virbr)\S+ +\| +(True|False) +\|/,
  globalAddress: /\| +global +\|/,
  failed: anyOf(
    /No DHCPOFFERS received/,
    /Failed to start .*(wait-online|Wait for Network)/,
    /dial tcp 169\.254\.169\.254:80: connect: network is unreachable/,
  ),
  worked: anyOf(
    /bound to \d|Datasource DataSource(OpenStack|Ec2)/,
    /GET result: |Ignition finished successfully/,
    /dial tcp 169\.254\.169\.254:80: (?!connect: network is unreachable)/,
  ),
};

class BootLog {
  readonly lines: string[];

  constructor(text: string) {
    const lines = text.slice(-MAX_LENGTH).split('\n');
    this.lines = lines.map((line) => line.slice(0, MAX_LINE_LENGTH).replace(COLOUR, ''));
  }

  /** The index of the last line that matches, or -1. */
  last(pattern: RegExp): number {
    return this.lines.findLastIndex((line) => pattern.test(line));
  }

  has(pattern: RegExp): boolean {
    return this.last(pattern) >= 0;
  }

  /** From the last line that matches, or all lines if none does. */
  since(pattern: RegExp): string[] {
    return this.lines.slice(Math.max(0, this.last(pattern)));
  }
}

/** The earliest stage that failed, since the later ones fail because of it. */
export function causeInConsole(text: string): Cause {
  const log = new BootLog(text);
  if (log.has(KUBEADM.finished)) return CAUSES.kubeadmFinished;
  if (lacksAddress(log)) return CAUSES.noDhcp;
  const ofKubeadm = kubeadmFailure(log);
  if (ofKubeadm) return ofKubeadm;
  if (log.has(COMMAND_FAILED)) return CAUSES.commandFailed;
  if (log.has(KUBEADM.started)) return log.has(KUBEADM.pastDiscovery) ? CAUSES.unknown : CAUSES.apiSilent;
  if (log.last(METADATA.failed) > log.last(METADATA.read)) return CAUSES.noMetadata;
  return text.trim() ? CAUSES.unknown : CAUSES.emptyConsole;
}

function lacksAddress(log: BootLog): boolean {
  const devices = log.since(NETWORK.table).filter((line) => NETWORK.device.test(line));
  if (devices.some((line) => NETWORK.globalAddress.test(line))) return false;
  const failedAt = Math.max(log.last(NETWORK.failed), devices.length > 0 ? log.last(NETWORK.device) : -1);
  return failedAt > Math.max(log.last(NETWORK.worked), log.last(KUBEADM.hasReachedApi));
}

/** Of kubeadm's last run. */
function kubeadmFailure(log: BootLog): Cause | undefined {
  const lines = log.since(KUBEADM.started);
  const checks = lines.flatMap((line) => KUBEADM.failedCheck.exec(line)?.[1] ?? []);
  if (checks.length > 0) return preflightFailed(checks);
  const error = lines.find((line) => KUBEADM.failedPhase.test(line));
  if (error === undefined) return undefined;
  if (KUBEADM.tokenRefused.test(error)) return CAUSES.tokenRefused;
  if (KUBEADM.apiRequest.test(error) && KUBEADM.noAnswer.test(error)) return CAUSES.apiUnreachable;
  return phaseFailed(KUBEADM.failedPhase.exec(error)?.[1] ?? '');
}
