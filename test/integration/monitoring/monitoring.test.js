import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { flags, kubectl } from '#hack/lab/control-plane.js';
import { ROOT } from '#hack/lab/paths.js';
import { freePort } from '#hack/lab/ports.js';
import { Daemon, fetchText, run, scratchDirectory } from '#hack/lab/processes.js';
import { tool } from '#hack/lab/tools.js';
import { machinesIn } from '../../support/inspect.js';
import { machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const MONITORING = join(ROOT, 'config/monitoring');
const RULE_TESTS = join(import.meta.dirname, 'alerts.test.yaml');

const read = (...path) => readFileSync(join(...path), 'utf8');
const rules = parse(read(MONITORING, 'alerts.yaml')).spec;
const alerts = rules.groups.flatMap((group) => group.rules);
const dashboard = JSON.parse(read(MONITORING, 'dashboard.json'));

async function build(directory) {
  return parseAllDocuments(await run(await tool('kustomize'), ['build', directory])).map((each) => each.toJS());
}

describe('config/monitoring', () => {
  it('has alerts that fire, and stay quiet, when they should', async () => {
    const names = parse(read(RULE_TESTS)).tests.map(({ name }) => name);
    expect(names).to.eql(alerts.flatMap(({ alert }) => [`${alert} fires`, `${alert} stays quiet`]));
    const cwd = scratchDirectory('rules');
    writeFileSync(join(cwd, 'rules.yaml'), JSON.stringify(rules));
    copyFileSync(RULE_TESTS, join(cwd, 'tests.yaml'));
    expect(await run(await tool('promtool'), ['test', 'rules', 'tests.yaml'], { cwd })).to.include('SUCCESS');
  });

  it("has a ServiceMonitor that leads to the Deployment's port and trusts its certificate", async () => {
    const [ours, provider] = await Promise.all([build(MONITORING), build(join(ROOT, 'config/default'))]);
    const one = (objects, kind) => objects.find((object) => object.kind === kind);
    const [monitor, service] = [one(ours, 'ServiceMonitor').spec, one(ours, 'Service')];
    const [pod, certificate] = [one(provider, 'Deployment').spec.template, one(provider, 'Certificate').spec];
    const [{ port, tlsConfig, authorization }] = monitor.endpoints;
    expect(service.metadata.labels).to.include(monitor.selector.matchLabels);
    expect(pod.metadata.labels).to.include(service.spec.selector);
    const { targetPort } = service.spec.ports.find(({ name }) => name === port);
    const [{ ports, args }] = pod.spec.containers;
    expect(args).to.include(`--diagnostics-address=:${ports.find(({ name }) => name === targetPort).containerPort}`);
    expect(certificate.dnsNames).to.include(tlsConfig.serverName);
    expect(tlsConfig.ca.secret.name).to.equal(certificate.secretName);
    expect(authorization.credentials.name).to.equal(one(ours, 'Secret').metadata.name);
  });
});

story(
  "a real Prometheus that scrapes a manager at work, with the ServiceMonitor's rights",
  { manager: false },
  (step) => {
    let api, job;

    const query = async (expr) => (await api(`query?${new URLSearchParams({ query: expr })}`)).result;

    step('reads its metrics over TLS', async (t) => {
      const ours = await build(MONITORING);
      const items = ours.filter(({ apiVersion }) => !apiVersion.startsWith('monitoring.coreos.com'));
      await kubectl(t.plane, ['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      const token = await kubectl(t.plane, ['create', 'token', 'capo-ts-metrics-reader', '-n', 'capo-ts-system']);
      job = ours.find(({ kind }) => kind === 'Service').metadata.name;

      const [target, address] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
      const lease = ['--leader-elect', '--leader-elect-lease-duration=1h', '--leader-elect-renew-deadline=10m'];
      await t.startManager({ args: [...lease, '--insecure-diagnostics=false', `--diagnostics-address=${target}`] });

      const directory = scratchDirectory('prometheus');
      const scrape = {
        job_name: job,
        scrape_interval: '2s',
        scheme: 'https',
        authorization: { credentials: token.trim() },
        tls_config: { ca_file: join(t.plane.certDirectory, 'tls.crt') },
        static_configs: [{ targets: [target] }],
      };
      writeFileSync(join(directory, 'config.yaml'), JSON.stringify({ scrape_configs: [scrape] }));
      const args = flags({
        'config.file': join(directory, 'config.yaml'),
        'storage.tsdb.path': directory,
        'web.listen-address': address,
      });
      const prometheus = new Daemon({
        command: await tool('prometheus'),
        args,
        logFile: join(directory, 'prometheus.log'),
      });
      t.defer(() => prometheus.stop());
      await prometheus.start();
      api = async (path) => JSON.parse(await fetchText(`http://${address}/api/v1/${path}`)).data;
      await t.eventually(async () => expect(await query(`up{job="${job}"} == 1`)).to.have.length(1));
    });

    step('has a number for every query of the dashboard', async (t) => {
      await t.kubelet();
      await t.cluster();
      const names = ['a', 'b', 'c'];
      await t.apply(names.map((name) => machine(name, {}, { controlPlane: true })));
      for (const name of names) await t.provisioned('OpenStackMachine', name);
      t.cloud.migrate((await t.server('a')).id);
      await t.eventually(async () => expect(await query('capo_host_changes_total == 1')).to.have.length(1));
      // A rate needs a change between two scrapes.
      await t.machine('worker');
      await t.eventually(async () =>
        expect(await query('capo_machines{cluster_name="demo", state="ready"} == 4')).to.have.length(1),
      );

      const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(
        dashboard.templating.list.find(({ name }) => name === 'job').query,
      );
      expect((await query(metric)).map((series) => series.metric[label])).to.eql([job]);
      const expressions = dashboard.panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
      expect(expressions).to.have.length.above(15);
      for (const expr of expressions) {
        await t.eventually(async () => {
          const result = await query(expr.replaceAll('$job', job).replaceAll('$__rate_interval', '1h'));
          expect(
            result.filter(({ value }) => Number.isFinite(Number(value[1]))),
            expr,
          ).not.to.have.length(0);
        });
      }
    });

    step('has every metric and label that an alert reads', async (t) => {
      // A failed host has a series only while there is one.
      const [a, b] = [await t.server('a'), await t.server('b')];
      t.cloud.migrate(a.id, t.cloud.state.servers.get(b.id).host);
      await machinesIn(t, 'Running', 4);
      for (const { name, hostId } of await t.owned('servers'))
        if (name === 'a' || hostId === b.hostId) await t.setNodeReady(name, 'Unknown');
      await t.eventually(async () => expect(await query('capo_host_not_ready')).to.have.length(1));

      for (const { alert, expr } of alerts) {
        const selectors = [...expr.matchAll(/(\w+)\{(.*?)\}/g)];
        const grouping = /by \((.*?)\)/.exec(expr)?.[1] ?? '';
        expect(selectors, alert).not.to.have.length(0);
        for (const [, metric, matchers] of selectors) {
          const [series] = await query(`${metric}{job="${job}"}`);
          expect(series?.metric, `${metric} of ${alert}`).to.include.keys(
            `${matchers.replace(/".*?"/g, '')} ${grouping}`.match(/\w+/g),
          );
        }
      }
    });

    step('has no series for each machine, and no metric that the manual leaves out', async () => {
      const series = (await query('{__name__=~".+"}')).map(({ metric }) => metric);
      expect(series.filter((labels) => Object.values(labels).some((value) => /(^|\/)worker$/.test(value)))).to.eql([]);
      const manual = read(ROOT, 'docs/tasks/monitoring.md');
      const ours = Object.keys(await api('metadata')).filter((name) => !/^(nodejs|process)_/.test(name));
      expect([...ours, ...alerts.map(({ alert }) => alert)].filter((name) => !manual.includes(`\`${name}\``))).to.eql(
        [],
      );
    });
  },
);
