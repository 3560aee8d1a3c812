// Gives the same manifests to `capo-ts check` and to the manager, on the simulated cloud.
import { join } from 'node:path';
import { expect } from 'chai';
import { buildReport } from '#cli/check/run.js';
import { folderWith, yamlOf } from '../../support/command.js';
import { credentials } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const KINDS = ['OpenStackCluster', 'OpenStackMachine'];

/** Each finding as one line: `error spec.flavor: …`. */
export async function findingsOf(t, objects, { account = t.api.account, offline } = {}) {
  const file = join(folderWith({ 'cluster.yaml': yamlOf(credentials(account), objects) }), 'cluster.yaml');
  const { findings, unchecked } = await buildReport({ filename: [file], namespace: t.namespace, offline }, () => {});
  expect(unchecked).to.eql([]);
  return findings.map(({ severity, field, message }) => `${severity} ${field}: ${message}`);
}

export function expectFindings(found, ...patterns) {
  expect(found, found.join('\n')).to.have.length(patterns.length);
  for (const [index, pattern] of patterns.entries()) expect(found[index]).to.match(pattern);
}

/** Waits for a condition that is False, or a warning event, to carry the cloud's refusal. */
export function refusal(t, pattern) {
  return t.eventually(async () => {
    const objects = (await Promise.all(KINDS.map((kind) => t.list(kind)))).flat();
    const conditions = objects.flatMap(({ status }) => status?.conditions ?? []);
    const warnings = (await t.list('Event')).filter(({ type }) => type === 'Warning');
    const messages = [...conditions.filter(({ status }) => status === 'False'), ...warnings].map(
      ({ message }) => message,
    );
    expect(messages.join('\n')).to.match(pattern);
  });
}

function everythingReady(t, objects) {
  const machines = objects.reduce(
    (count, { kind, spec }) => count + ({ Machine: 1, MachineDeployment: spec?.replicas }[kind] ?? 0),
    0,
  );
  return t.eventually(async () => {
    const [clusters, made] = await Promise.all(KINDS.map((kind) => t.list(kind)));
    expect(made).to.have.length(machines);
    for (const { status } of [...clusters, ...made]) {
      expect(status?.initialization?.provisioned).to.equal(true);
      expect(status.conditions.filter(({ type, status }) => status === 'False' && type !== 'Paused')).to.eql([]);
    }
  });
}

/** `make(t)` gives manifests in which the check `finds` something, and to which the cloud then `answers`. */
export function refused(title, { finds, answers, cloud }, make) {
  scenario(`finds ${title}`, { cloud }, async (t) => {
    const objects = await make(t);
    expectFindings(await findingsOf(t, objects), ...[finds].flat());
    await t.apply(objects);
    await refusal(t, answers);
  });
}

/** `make(t)` gives manifests that come up, and in which the check finds nothing, either before or afterwards. */
export function accepted(title, { cloud }, make) {
  scenario(`passes ${title}`, { cloud }, async (t) => {
    const objects = (await make(t)).flat(Infinity);
    expect(await findingsOf(t, objects)).to.eql([]);
    await t.apply(objects);
    await everythingReady(t, objects);
    expect(await findingsOf(t, objects)).to.eql([]);
  });
}
