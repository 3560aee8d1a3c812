// These texts are on people's cloud resources and objects. If a test here fails, the change would orphan them: add a
// new format and go on reading this one. The hashes were worked out with sha256sum.

import { expect } from 'chai';
import fc from 'fast-check';
import { NEUTRON_TAGS } from '#cloud/tags/encode.js';
import { kindsOf } from '#cloud/kinds/kinds.js';
import { formatMark, MARK_KEY, parseMark, slotPart, withMark } from '#cloud/ownership/mark.js';
import { assertSameProject, formatRecord, newRecord, ownerOf, recordOf } from '#cloud/ownership/record.js';
import { planItems, planTagSet } from '#cloud/tags/plan.js';
import { originOf } from '#cloud/kinds/volumes.js';
import { bastionGeneration } from '#controllers/cluster/bastion-generation.js';
import { credentialsFinalizerOf } from '#controllers/kubernetes/credential-users.js';
import { slotsOf } from '#controllers/resources/server/spec.js';
import { openStack } from '#openstack/client.js';
import { check } from './arbitrary.js';

const ANNOTATION = 'infrastructure.cluster.x-k8s.io/ownership';
const OWNER = '336433ff56af6773dd48a91a';
const RECORD = { nonce: '00112233445566778899aabbccddeeff', projectID: 'p1', projectName: 'demo', region: 'One' };

const machine = (metadata, status) => ({
  kind: 'OpenStackMachine',
  metadata: { namespace: 'team-a', name: 'worker-0', uid: '1', ...metadata },
  status,
});
const annotated = (text, status) => machine({ annotations: { [ANNOTATION]: text } }, status);

describe('the mark', () => {
  it('is written and read in its first format', () => {
    const mark = { owner: OWNER, slot: 'port.0' };
    expect(MARK_KEY).to.equal('capo-ts:owner');
    expect(formatMark(mark)).to.equal(`capo-ts:v1:${OWNER}:port.0`);
    expect(withMark('A port', mark)).to.equal(`A port capo-ts:v1:${OWNER}:port.0`);
    expect(parseMark(`A port capo-ts:v1:${OWNER}:port.0`)).to.eql(mark);
  });

  it('stands for the kind, namespace, name and nonce, and not for the UID', () => {
    expect(ownerOf(machine(), RECORD)).to.equal(OWNER);
    expect(ownerOf(machine({ uid: '2' }), RECORD)).to.equal(OWNER);
    const others = [
      ownerOf(machine({ namespace: 'team-b' }), RECORD),
      ownerOf(machine({ namespace: 'team', name: 'a-worker-0' }), RECORD),
      ownerOf(machine({ name: 'worker-1' }), RECORD),
      ownerOf({ ...machine(), kind: 'OpenStackCluster' }, RECORD),
      ownerOf(machine(), { nonce: 'other' }),
    ];
    expect(others).not.to.include(OWNER);
  });

  it('keeps the names of its slots', () => {
    expect(Object.values(kindsOf(openStack({}), 'p1')).map(({ name }) => name)).to.include.members([
      ...['server', 'volume', 'servergroup', 'loadbalancer', 'network', 'subnet', 'router', 'securitygroup'],
      ...['port', 'trunk', 'floatingip'],
    ]);
    const { server, port, trunk, volume } = slotsOf();
    expect([server, port(0), trunk(1), volume('root'), volume('Data.1')]).to.eql([
      'server',
      'port.0',
      'trunk.1',
      'volume.root',
      'volume.--dcf18382d8ec30f7',
    ]);
  });

  it('can be read back from any description, which stays within 255 characters', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ maxLength: 400, size: 'max' }));
    check(20, text, text, (description, device) => {
      const mark = { owner: OWNER, slot: `volume.${slotPart(device)}` };
      const marked = withMark(description, mark);
      expect(parseMark(marked)).to.eql(mark);
      expect(marked.length).to.be.at.most(255);
      expect(parseMark(withMark(marked, undefined))).to.equal(undefined);
    });
  });

  it('counts only whole and at the end', () => {
    const mark = `capo-ts:v1:${OWNER}:server`;
    for (const text of [
      `${mark} copy`,
      `${mark}\n`,
      `x${mark}`,
      mark.replace('v1', 'v2'),
      mark.slice(0, -6),
      undefined,
    ])
      expect(parseMark(text), text).to.equal(undefined);
  });
});

describe('the ownership record', () => {
  const STORED = `{"nonce":"${RECORD.nonce}","projectID":"p1","projectName":"demo","region":"One","owner":"${OWNER}"}`;

  it('is written and read in its first format', () => {
    expect(formatRecord(machine(), RECORD)).to.equal(STORED);
    expect(recordOf(annotated(STORED))).to.eql(RECORD);
  });

  it('counts for nothing on a copy', () => {
    expect(recordOf(machine({ name: 'copy', annotations: { [ANNOTATION]: STORED } }))).to.equal(undefined);
  });

  it('is read from the annotation, whatever a later release adds to it', () => {
    expect(recordOf(annotated(JSON.stringify({ ...RECORD, later: true })))).to.eql(RECORD);
    expect(recordOf(machine())).to.equal(undefined);
  });

  it("is taken from status, which has more, where the annotation agrees, is damaged or is another object's", () => {
    const ownership = { ...RECORD, resources: { server: 's1' } };
    for (const text of [STORED, 'damaged', JSON.stringify({ ...RECORD, nonce: 'other', owner: 'f'.repeat(24) })])
      expect(recordOf(annotated(text, { ownership }))).to.eql(ownership);
  });

  it('is taken from neither where they disagree', () => {
    for (const key of ['nonce', 'projectID', 'region'])
      expect(() => recordOf(annotated(STORED, { ownership: { ...RECORD, [key]: 'other' } }))).to.throw(key);
  });

  it('is never taken for absent when it is damaged', () => {
    for (const text of ['', '{', 'null', '{}', JSON.stringify({ ...RECORD, nonce: '' })])
      expect(() => recordOf(annotated(text)), text).to.throw(/ownership is damaged/);
  });

  it('has a nonce of its own, and holds only in its project and region', () => {
    const project = { id: 'p1', name: 'demo', region: 'One' };
    const record = newRecord(project);
    expect(record.nonce).to.match(/^[\da-f]{32}$/);
    expect(record.nonce).not.to.equal(newRecord(project).nonce);
    assertSameProject(record, { ...project, name: 'renamed' });
    expect(() => assertSameProject(record, { ...project, id: 'p2' })).to.throw(/\(p1\).*\(p2\)/);
    expect(() => assertSameProject(record, { ...project, region: 'Two' })).to.throw(/One.*Two/);
  });
});

describe("a volume's own id", () => {
  it('tells the original from a copy', () => {
    const metadata = { 'capo-ts:volume-id': 'v1', src_backup_id: 'restored in place' };
    expect(['v1', 'v2'].map((id) => originOf({ id, status: 'available', metadata }))).to.eql(['original', 'copy']);
  });
});

describe("a bastion's generation", () => {
  const spec = { flavor: { id: 'f' }, image: { id: 'i' } };
  const generationOf = (more) => bastionGeneration({ bastion: { enabled: true, spec: { ...spec, ...more } } });

  it('stays the same, whatever empty values and editable fields the spec has', () => {
    for (const more of [
      {},
      { trunk: false, configDrive: false, sshKeyName: '', securityGroups: [], ports: [], tags: ['jump'] },
      { ports: [{ trunk: false, profile: { trustedVF: false }, allowedAddressPairs: [{ ipAddress: '10.0.0.1' }] }] },
    ])
      expect(generationOf(more)).to.equal('bastion-0049e451');
  });

  it('differs for a false or a zero that means something', () => {
    const hint = (value) => ({ schedulerHintAdditionalProperties: [{ name: 'h', value }] });
    const all = [
      ...[{}, { trunk: true }, { trunk: true, ports: [{ trunk: false }] }, { ports: [{}, {}] }],
      ...['enablePortSecurity', 'adminStateUp', 'propagateUplinkStatus'].map((key) => ({ ports: [{ [key]: false }] })),
      ...[hint({}), hint({ bool: false }), hint({ number: 0 })],
    ];
    expect(new Set(all.map(generationOf)).size).to.equal(all.length);
  });
});

describe('the note of which tags are ours', () => {
  const labelling = { labels: { team: 'web' }, tags: [] };

  it('is a metadata item of a server', () => {
    const { setMetadata } = planItems({ tags: [], metadata: {} }, labelling, 128);
    expect(setMetadata).to.eql({ team: 'web', 'capo-ts:ours:0': '225ea866447d91e4993f' });
  });

  it('is a tag in Neutron', () => {
    expect(planTagSet([], labelling, NEUTRON_TAGS).tags).to.eql(['team=web', 'capo-ts:ours:7d91e4993f']);
  });
});

describe('the suffix of a tag', () => {
  it('stays the same, since reports are built on it', () => {
    const labels = { Env: 'prod', env: 'prod', k: 'v'.repeat(63) };
    const { addTags, setMetadata } = planItems({ tags: [], metadata: {} }, { labels, tags: [] }, 128);
    expect(addTags).to.eql(['Env=prod', 'env=prod-7c650aff', `k=${'v'.repeat(49)}-aa1af61c`]);
    expect(setMetadata).to.include({ Env: 'prod', 'env-b77349bf': 'prod' });
  });
});

describe('the finalizer on credentials', () => {
  it('names the namespace, and the cluster or pool', () => {
    const pool = (name) => ({ kind: 'OpenStackFloatingIPPool', metadata: { namespace: 'team-a', name } });
    expect([
      credentialsFinalizerOf(machine({ labels: { 'cluster.x-k8s.io/cluster-name': 'demo' } })),
      credentialsFinalizerOf(pool('n'.repeat(64))),
    ]).to.eql([
      'team-a.cluster.capo-ts.infrastructure.cluster.x-k8s.io/demo',
      `team-a.pool.capo-ts.infrastructure.cluster.x-k8s.io/${'n'.repeat(54)}-ce068a19`,
    ]);
  });
});
