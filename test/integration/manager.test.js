import { once } from 'node:events';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { certificateOf } from '#hack/lab/control-plane.js';
import { CAPO_TS } from '#hack/lab/manager.js';
import { freePort } from '#hack/lab/ports.js';
import { capture } from '#hack/lab/processes.js';
import { hang } from '#hack/proxy/faults.js';
import { machine } from '../support/manifests.js';
import { probe, scratchFile } from '../support/managers.js';
import { scenario, story } from '../support/scenario.js';

const HONOURED = [
  ...['--leader-elect=false', '--leader-elect-lease-duration=15s', '--leader-elect-renew-deadline=10s'],
  ...['--leader-elect-retry-period=2s', '--openstackcluster-concurrency=3', '--openstackmachine-concurrency', '7'],
  ...[
    '--openstackmachinetemplate-concurrency=3',
    '--sync-period=10m0s',
    '--watch-filter=',
    '--ca-certs=',
    '-v=2',
    '--v=2',
  ],
  ...['--tls-min-version=VersionTLS13', '--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256'],
];

const INERT = [
  ...['--feature-gates=PriorityQueue=true,AutoScaleFromZero=false', '--kube-api-qps=20', '--kube-api-burst=30'],
  ...['--scope-cache-max-size=0', '--lb-provider=ovn', '--skip-crd-migration-phases=StorageVersionMigration'],
  ...['--profiler-address=localhost:6060', '--vmodule=a=1', '--logging-format=text', '--log-flush-frequency=5s'],
  ...[
    '--log-json-info-buffer-size=0',
    '--log-json-split-stream',
    '--log-text-info-buffer-size=0',
    '--log-text-split-stream=true',
  ],
];

story("a manager started with all of CAPO's flags", { manager: false, cloud: {} }, (step) => {
  let scrape;

  step('warns once of each that has no effect, in JSON', async (t) => {
    const port = await freePort();
    const secure = ['--insecure-diagnostics=false', `--diagnostics-address=127.0.0.1:${port}`];
    await t.startManager({ args: [...HONOURED, ...INERT, ...secure, INERT[5]] });
    await t.eventually(async () => expect(await probe(t.manager, '/syncedz')).to.equal(200));
    const lines = t.manager
      .log()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const warned = lines.flatMap(({ msg }) => /^(\S+) has no effect: /.exec(msg)?.[1] ?? []);
    expect(warned).to.have.members(INERT.map((flag) => flag.split('=')[0]));

    scrape = async (token, options) => {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      const url = `https://127.0.0.1:${port}/metrics`;
      const [reply] = await once(
        get(url, { ca: certificateOf(t.plane), headers, agent: false, ...options }),
        'response',
      );
      return { status: reply.statusCode, body: await text(reply) };
    };
  });

  step('serves metrics only to a token that RBAC allows, and only over the chosen TLS', async (t) => {
    await t.kubectl(['create', 'serviceaccount', 'scraper']);
    const token = (await t.kubectl(['create', 'token', 'scraper'])).trim();
    expect(await scrape()).to.include({ status: 401 });
    expect(await scrape('unknown')).to.include({ status: 401 });
    expect(await scrape(token)).to.include({ status: 403 });
    await t.kubectl(['create', 'clusterrole', t.namespace, '--verb=get', '--non-resource-url=/metrics']);
    await t.kubectl([
      'create',
      'clusterrolebinding',
      t.namespace,
      `--clusterrole=${t.namespace}`,
      `--serviceaccount=${t.namespace}:scraper`,
    ]);
    await t.eventually(async () =>
      expect((await scrape(token)).body).to.match(
        /^controller_runtime_max_concurrent_reconciles\{controller="openstackmachine"\} 7$/m,
      ),
    );
    expect((await scrape(token, { maxVersion: 'TLSv1.2' }).catch((error) => error)).message).to.include(
      'protocol version',
    );
  });

  step('stops cleanly on SIGTERM while the cloud keeps it waiting', async (t) => {
    await t.cluster();
    const { caught } = t.cloud.traffic.intercept({ method: 'POST', route: '/servers' }, hang());
    await t.apply(machine('m'));
    await t.eventually(() => expect(caught).not.to.have.length(0));
    expect(await t.manager.stop('SIGTERM')).to.equal(0);
    expect(t.manager.log()).not.to.include('"level":"error"');
  });
});

scenario('a manager that cannot start says which flag to look at', async (t) => {
  const quiet = [
    `--kubeconfig=${t.plane.kubeconfig}`,
    '--health-addr=0',
    '--diagnostics-address=0',
    '--webhook-host=127.0.0.1',
  ];
  for (const [args, message] of [
    [['--sync-period=10'], /--sync-period.*such as 500ms/],
    [['--leader-elect', '--leader-elect-renew-deadline=20s'], /lease-duration must exceed/],
    [['--webhook-cert-dir=/absent'], /\/absent\/tls.crt.*--webhook-port=0/],
    [[`--ca-certs=${scratchFile(t, 'not PEM')}`], /--ca-certs: cannot read PEM/],
    [['--webhook-port=0', `--health-addr=${new URL(t.manager.healthUrl).host}`], /EADDRINUSE.*--health-addr/],
  ]) {
    const { code, stderr } = await capture(process.execPath, [CAPO_TS, 'run', ...quiet, ...args]);
    expect(stderr).to.match(message);
    expect(code).to.equal(2);
  }
});
