import { expect } from 'chai';
import { createProject } from '#hack/lab/project.js';
import { credentials, GROUP, identityRef, machine, machineTemplate, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const [TEMPLATE, MACHINE] = ['OpenStackMachineTemplate', 'OpenStackMachine'];
const PAUSED = 'cluster.x-k8s.io/paused';
const EDITS = `${GROUP}/template-edits`;
const CLONED = {
  'cluster.x-k8s.io/cloned-from-name': 'workers',
  'cluster.x-k8s.io/cloned-from-groupkind': `${TEMPLATE}.${GROUP}`,
};
const pairs = (ipAddress) => [{ allowedAddressPairs: [{ ipAddress }] }];
const item = (value) => [{ key: 'pool', value }];

function template(spec) {
  const object = machineTemplate('workers', spec);
  return { ...object, metadata: { name: 'workers', labels: { 'cluster.x-k8s.io/cluster-name': 'demo' } } };
}

/** A machine as Cluster API clones it. It gets a server only with its Machine. */
function clone(name, spec, annotations) {
  const [object] = machine(name, spec);
  return { ...object, metadata: { name, annotations: { ...CLONED, ...annotations } } };
}

const editTemplate = (t, spec) => t.patch(TEMPLATE, 'workers', { spec: { template: { spec } } });
const specOf = async (t, name) => (await t.get(MACHINE, name)).spec;
const reaches = (t, name, fields) => t.eventually(async () => expect(await specOf(t, name)).to.deep.include(fields));
const pause = (t, kind, name, value) => t.patch(kind, name, { metadata: { annotations: { [PAUSED]: value } } });

/** The status says so once the template's machines have been seen to. */
const passedOn = (t) =>
  t.eventually(async () => {
    const { metadata, status } = await t.get(TEMPLATE, 'workers');
    expect(status?.observedGeneration).to.equal(metadata.generation);
  });

async function begin(t, spec, ...names) {
  await t.cluster();
  await t.apply(
    template(spec),
    names.map((name) => clone(name, spec)),
  );
  await passedOn(t);
}

/** Makes objects anew from what they were, without their status, as a move does. */
async function move(t, ...objects) {
  const stored = await Promise.all(objects.map(([kind, name]) => t.get(kind, name)));
  for (const [kind, name] of objects) await t.delete(kind, name);
  for (const { apiVersion, kind, metadata, spec } of stored) {
    const { name, labels, annotations } = metadata;
    await t.apply({ apiVersion, kind, metadata: { name, labels, annotations }, spec });
  }
}

/** An object's age is kept in whole seconds. */
const olderThanNow = (t, name) =>
  t.eventually(async () =>
    expect(Date.parse((await t.get(MACHINE, name)).metadata.creationTimestamp)).to.be.below(Date.now() - 1000),
  );

describe('an edit of a template', () => {
  const original = { tags: ['one'], serverMetadata: item('workers'), ports: pairs('10.0.0.1') };
  const own = { serverMetadata: item('mine'), ports: pairs('10.0.0.2') };

  scenario("passes on the fields that changed, and leaves a machine's own values in the others", async (t) => {
    await begin(t, original, 'm');
    await t.patch(MACHINE, 'm', { spec: { ...own, identityRef } });
    await editTemplate(t, { tags: ['two'] });
    await reaches(t, 'm', { tags: ['two'] });
    expect(await specOf(t, 'm')).to.deep.include({ ...own, identityRef: { ...identityRef, type: 'Secret' } });

    await t.patch(MACHINE, 'm', { spec: { tags: ['mine'] } });
    await editTemplate(t, { serverMetadata: null, ports: [{ ...original.ports[0], tags: ['port'] }] });
    await reaches(t, 'm', { ports: [{ ...own.ports[0], tags: ['port'] }] });
    expect(await specOf(t, 'm'))
      .to.deep.include({ tags: ['mine'] })
      .and.not.have.property('serverMetadata');
  });

  scenario('does so when it is made with kubectl replace, and for a machine that is cloned too early', async (t) => {
    await begin(t, original, 'm');
    await t.patch(MACHINE, 'm', { spec: { serverMetadata: null } });
    await t.kubectl(['replace', '-f', '-'], JSON.stringify(template({ ...original, tags: ['two'] })));
    await reaches(t, 'm', { tags: ['two'] });
    expect(await specOf(t, 'm')).to.not.have.property('serverMetadata');
    await t.apply(clone('late', original));
    await reaches(t, 'late', { tags: ['two'] });
  });

  scenario('reaches a paused machine only when it resumes, also after a move', async (t) => {
    await begin(t, original, 'paused', 'other');
    await t.patch(MACHINE, 'paused', { spec: own });
    await pause(t, MACHINE, 'paused', '');
    await editTemplate(t, { tags: ['two'] });
    await reaches(t, 'other', { tags: ['two'] });
    await passedOn(t);
    expect((await specOf(t, 'paused')).tags).to.eql(['one']);

    await t.patch(MACHINE, 'other', { spec: { tags: ['mine'] } });
    await move(t, [MACHINE, 'paused'], [MACHINE, 'other']);
    await olderThanNow(t, 'other');
    await move(t, [TEMPLATE, 'workers']);
    await pause(t, MACHINE, 'paused', null);
    await reaches(t, 'paused', { ...own, tags: ['two'] });
    await passedOn(t);
    expect((await specOf(t, 'other')).tags).to.eql(['mine']);
  });

  scenario('never reaches the machines of an earlier template of that name, also after a move', async (t) => {
    await begin(t, original, 'earlier');
    await t.delete(TEMPLATE, 'workers');
    await olderThanNow(t, 'earlier');
    await t.apply(template(original), clone('m', original));
    for (const tag of ['two', 'three']) {
      await passedOn(t);
      await editTemplate(t, { tags: [tag] });
      await reaches(t, 'm', { tags: [tag] });
      await passedOn(t);
      expect((await specOf(t, 'earlier')).tags).to.eql(['one']);
      await move(t, [TEMPLATE, 'workers'], [MACHINE, 'earlier'], [MACHINE, 'm']);
    }
  });

  scenario("gives running machines new credentials for their project, and not another project's", async (t) => {
    const other = await createProject(t.admin, `${t.namespace}-other`);
    await t.apply(credentials(other.account, { name: 'other' }), credentials(t.api.account, { name: 'rotated' }));
    await begin(t, {}, 'running', 'waiting');
    await t.apply(machine('running')[1]);
    await t.provisioned(MACHINE, 'running');
    const using = (name) => ({ identityRef: { ...identityRef, type: 'Secret', name } });

    await editTemplate(t, { ...using('other'), tags: ['two'] });
    await reaches(t, 'waiting', using('other'));
    await reaches(t, 'running', { tags: ['two'] });
    expect(await specOf(t, 'running')).to.not.have.property('identityRef');
    await t.condition(TEMPLATE, 'workers', 'MachinesSynced', 'False', /to running: .*-other/);
    await t.eventually(async () =>
      expect((await t.events('workers')).map(({ reason }) => reason)).to.include('ProjectMismatch'),
    );

    await editTemplate(t, using('rotated'));
    await reaches(t, 'running', using('rotated'));
    await t.condition(TEMPLATE, 'workers', 'MachinesSynced');
  });
});

describe('a template that an earlier release looked after', () => {
  const original = { tags: ['one'], serverMetadata: item('workers'), ports: [{ nameSuffix: 'main', tags: ['a'] }] };
  // What that release wrote on a machine for these values, and for them with the tag "two".
  const HASHES = { one: '23b9a3a3f4ff5f6f', two: 'd594f0779d3b5f8e' };

  scenario("passes on the edit that was pending, and keeps the machines' own values", async (t) => {
    await t.cluster();
    const paused = template(original);
    paused.metadata.annotations = { [PAUSED]: '' };
    await t.apply(
      paused,
      clone('behind', { ...original, serverMetadata: undefined }, { [EDITS]: HASHES.one }),
      clone('up-to-date', { ...original, tags: ['mine'] }, { [EDITS]: HASHES.two }),
      clone('never-edited', original),
      clone('of-another-shape', { ...original, flavor: named('m1.medium') }),
    );
    await t.patch(MACHINE, 'never-edited', { spec: { serverMetadata: item('mine') } });
    const edit = { tags: ['two'], securityGroups: [named('default')] };
    await editTemplate(t, edit);
    await pause(t, TEMPLATE, 'workers', null);
    await passedOn(t);

    expect(await specOf(t, 'behind'))
      .to.deep.include(edit)
      .and.not.have.property('serverMetadata');
    expect(await specOf(t, 'never-edited')).to.deep.include({ tags: ['two'], serverMetadata: item('mine') });
    expect((await specOf(t, 'up-to-date')).tags).to.eql(['mine']);
    expect((await specOf(t, 'of-another-shape')).tags).to.eql(['one']);
  });
});
