import { Option, type Command } from 'commander';
import { capoNamespacesOption } from '../shared/capo-namespaces.js';
import type { RunFlags } from './flags.js';
import {
  integerIn,
  parseAddress,
  parseBoolean,
  parseCipherSuites,
  parseDuration,
  parseLabelValue,
  parseNamespace,
  parseTlsVersion,
} from '../shared/flag-values.js';

const SERVER_LIMITS = "requests are bounded by the workers and by the API server's priority and fairness";
const ONE_LOG = 'logs are JSON lines on standard error, written at once';

/** CAPO's flags that have no effect here, and why. They are accepted so that existing patches still start. */
const IGNORED_FLAGS = {
  '--feature-gates <gates>': 'priority queues and scale from zero are always on',
  '--kube-api-qps <n>': SERVER_LIMITS,
  '--kube-api-burst <n>': SERVER_LIMITS,
  '--scope-cache-max-size <n>': 'a login is kept for as long as an object uses it',
  '--lb-provider <name>': 'each OpenStackCluster names its own provider',
  '--skip-crd-migration-phases <phases>': 'the manager never rewrites stored objects',
  '--profiler-address <address>': "profile with Node.js's --inspect or --cpu-prof",
  '--vmodule <patterns>': '--v sets the level of all logs',
  '--logging-format <format>': ONE_LOG,
  '--log-flush-frequency <duration>': ONE_LOG,
  '--log-json-info-buffer-size <size>': ONE_LOG,
  '--log-json-split-stream [bool]': ONE_LOG,
  '--log-text-info-buffer-size <size>': ONE_LOG,
  '--log-text-split-stream [bool]': ONE_LOG,
};

const EXAMPLES = `
CAPO's other flags are accepted, each with a warning that it has no effect.

Examples:
  capo-ts run --leader-elect
  capo-ts run --kubeconfig ~/.kube/lab --webhook-port 0 --diagnostics-address 127.0.0.1:8080 --insecure-diagnostics`;

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('Run the manager: the controllers, webhooks, health checks and metrics.');
  const flag = (flags: string, description: string, parse: (text: string) => unknown, initial?: string): void => {
    const option = new Option(flags, description).argParser(parse);
    command.addOption(initial === undefined ? option : option.default(parse(initial), initial));
  };
  const toggle = (name: string, description: string): void => flag(`${name} [bool]`, description, parseBoolean);
  const workers = integerIn(1, 10_000);

  command.optionsGroup('What to manage:');
  flag('--kubeconfig <file>', "the management cluster (default: KUBECONFIG, the pod's own, ~/.kube/config)", String);
  command.addOption(new Option('--context <name>', 'the context in that kubeconfig').env('KUBECONTEXT'));
  flag('--namespace <name>', 'only the objects in this namespace', parseNamespace);
  flag(
    '--watch-filter <value>',
    'only the objects whose cluster.x-k8s.io/watch-filter label has this value',
    parseLabelValue,
  );
  command.addOption(capoNamespacesOption());

  command.optionsGroup('Clouds:');
  flag('--ca-certs <file>', 'PEM certificates to trust for a cloud whose Secret has no cacert', String);
  flag('--poll-interval <duration>', 'how often to ask Nova which servers have changed (default: 10s)', parseDuration);
  flag(
    '--resource-poll-interval <duration>',
    'how often to check all other cloud resources for damage (default: 75s)',
    parseDuration,
  );
  flag(
    '--poll-budget <n>',
    "requests a second for polling all of a cloud's projects at rest (default: 10)",
    integerIn(1, 10_000),
  );
  flag(
    '--sync-period <duration>',
    'how often to list everything, and reconcile every object (default: 10m)',
    parseDuration,
  );
  flag('--cloud-timeout <duration>', 'how long to wait for one OpenStack request (default: 1m)', parseDuration);
  flag('--settle-time <duration>', 'how long an unanswered create may still take effect (default: 1m)', parseDuration);
  flag(
    '--node-diagnosis-delay <duration>',
    'how long a machine may lack a Node before its console is read; 0 for ever (default: 5m)',
    (text) => (/^0[smh]?$/.test(text) ? 0 : parseDuration(text)),
  );
  flag(
    '--namespace-memory <MiB>',
    "the limit for one namespace's replies in flight (default: 256)",
    integerIn(1, 65_536),
  );
  flag('--openstackcluster-concurrency <n>', 'clusters to work on at once, for each credential (default: 10)', workers);
  flag('--openstackmachine-concurrency <n>', 'the same for machines (default: 32)', workers);
  flag(
    '--openstackmachinetemplate-concurrency <n>',
    'templates to work on at once, for each namespace (default: 10)',
    workers,
  );

  command.optionsGroup('Replicas:');
  toggle('--leader-elect', 'run the controllers only while holding a Lease');
  flag(
    '--leader-elect-namespace <name>',
    "where the Lease is (default: the pod's or context's, else capo-ts-system)",
    parseNamespace,
  );
  flag(
    '--leader-elect-lease-duration <duration>',
    'how long the others wait for a silent leader',
    parseDuration,
    '15s',
  );
  flag(
    '--leader-elect-renew-deadline <duration>',
    'how long the leader goes on without renewing',
    parseDuration,
    '10s',
  );
  flag('--leader-elect-retry-period <duration>', 'how often to renew the Lease', parseDuration, '2s');

  command.optionsGroup('Servers:');
  flag('--health-addr <address>', 'where to serve /healthz and /readyz; 0 for nowhere', parseAddress, ':9440');
  flag('--diagnostics-address <address>', 'where to serve /metrics; 0 for nowhere', parseAddress, ':8443');
  toggle('--insecure-diagnostics', 'serve /metrics over plain HTTP, to anybody');
  flag('--webhook-host <host>', 'where to serve the webhooks (default: every interface)', String);
  flag('--webhook-port <port>', 'their port; 0 for no webhooks', integerIn(-1, 65535), '9443');
  flag(
    '--webhook-cert-dir <directory>',
    'holds tls.crt and tls.key, which may be renewed',
    String,
    '/tmp/k8s-webhook-server/serving-certs/',
  );
  flag('--tls-min-version <version>', 'VersionTLS10 to VersionTLS13', parseTlsVersion, 'VersionTLS12');
  flag('--tls-cipher-suites <names>', 'IANA names, separated by commas, for TLS 1.2 and below', parseCipherSuites);

  command.optionsGroup('Logs:');
  flag(
    '-v, --v <level>',
    '0 to 2 for changes and problems, 3 and 4 for debugging, 5 and up for everything',
    integerIn(0, 100),
    '0',
  );

  const ignored = Object.entries(IGNORED_FLAGS).map(([flags, reason]) => new Option(flags, reason).hideHelp());
  for (const option of ignored) command.addOption(option);

  command.addHelpText('after', EXAMPLES).action(async (flags: RunFlags) => {
    const deadline = flags.leaderElectRenewDeadline;
    if (flags.leaderElect && !(flags.leaderElectLeaseDuration > deadline && deadline > flags.leaderElectRetryPeriod)) {
      command.error(
        'error: --leader-elect-lease-duration must exceed --leader-elect-renew-deadline, and that --leader-elect-retry-period',
      );
    }
    const warnings = ignored
      .filter((option) => command.getOptionValueSource(option.attributeName()))
      .filter((option) => option.name() !== 'logging-format' || command.getOptionValue('loggingFormat') !== 'json')
      .map((option) => `--${option.name()} has no effect: ${option.description}`);
    const { runManager } = await import('./manager.js');
    await runManager(flags, warnings);
  });
}
