import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { readManifests } from '#cli/check/manifest-files.js';
import { scratchDirectory } from '#hack/lab/processes.js';

const object = (name) => `apiVersion: v1\nkind: Thing\nmetadata:\n  name: ${name}\n`;

describe('reading manifests', () => {
  let scratch;
  before(() => (scratch = scratchDirectory('manifests')));

  function read(text) {
    const path = join(mkdtempSync(join(scratch, 'case-')), 'a.yaml');
    writeFileSync(path, text);
    return readManifests([path]);
  }

  it('gives the line of a field, or of the nearest one above it', async () => {
    const { sources } = await read(
      `---\n${object('a')}---\n# only a comment\n---\n${object('b')}spec:\n  ports:\n    - a: 1\n    - a: 2\n      b: 3\n`,
    );
    const lines = [['metadata', 'name'], ['spec', 'ports', 1, 'b'], ['spec', 'absent', 'x'], []].map(
      (path) => sources[1].placeOf(path).line,
    );
    expect(lines).to.deep.equal([12, 17, 13, 9]);
  });

  it('opens a JSON List, indented with tabs', async () => {
    const items = ['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'Thing', metadata: { name } }));
    const { sources } = await read(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, '\t'));
    expect(sources.map((source) => source.object)).to.deep.equal(items);
    expect(sources[1].placeOf(['kind']).line).to.equal(14);
  });

  it('reads scalars as Kubernetes does', async () => {
    const { sources } = await read(`${object('a')}spec: [yes, 2024-01-01, 12:30, 010, 1.5, 1e3, 24.04.1, ., e1]`);
    expect(sources[0].object.spec).to.deep.equal([true, '2024-01-01', '12:30', 8, 1.5, 1000, '24.04.1', '.', 'e1']);
  });

  it('walks a directory, skipping hidden directories and files that are no manifest, and goes on after a broken file', async () => {
    const root = mkdtempSync(join(scratch, 'tree-'));
    for (const name of ['sub', '.git']) mkdirSync(join(root, name));
    const files = {
      'a.yaml': 'a: "',
      'values.yaml': 'b: 1',
      'notes.txt': '{',
      '.d.yaml': object('d'),
      'sub/b.yml': object('b'),
      '.git/c.yaml': object('c'),
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
    const { sources, problems } = await readManifests([root]);
    expect(sources.map((source) => source.object.metadata.name)).to.deep.equal(['d', 'b']);
    expect(problems.map(({ file, line }) => [basename(file), line])).to.deep.equal([['a.yaml', 1]]);
  });

  it('reports a document that is no object, and deep nesting', async () => {
    expect((await read(`${object('a')}---\nmetadata: {}\n`)).problems[0]).to.include({
      line: 6,
      message: 'not a Kubernetes object: it needs apiVersion and kind',
    });
    expect((await read('['.repeat(1_000_000))).problems[0].message).to.include('limit of 64 levels');
  });

  it('warns of what kubectl silently drops, and keeps count of the lines', async () => {
    const { sources, problems } = await read(
      `${object('a')}  name: b\n  <<: {name: c}\n...\n${object('lost')}---\n${object('d')}spec: [\n1]\nstatus: {}\n`,
    );
    expect(problems.map(({ severity, line, message }) => `${severity} ${line}: ${message}`)).to.have.members([
      'warning 5: this sets a key again, so kubectl drops its earlier value',
      'warning 6: this sets a key again, so kubectl drops its earlier value',
      'warning 8: kubectl ignores everything from here to the next "---"; put "---" before this line',
    ]);
    expect(sources[1].placeOf(['status']).line).to.equal(19);
  });

  it('gives each alias a copy, so that a patch of one field changes no other', async () => {
    const { spec } = (await read(`${object('a')}spec: [&x {a: 1}, *x]`)).sources[0].object;
    expect(spec[1]).to.eql(spec[0]).and.not.equal(spec[0]);
  });

  it('refuses aliases that expand without bounds', async () => {
    const levels = Array.from({ length: 9 }, (_, n) => `- &a${n + 1} [${`*a${n}, `.repeat(10)}]\n`);
    expect((await read(`- &a0 x\n${levels.join('')}`)).problems[0].message).to.include('limit of 1500000 values');
  });

  it('refuses a file of too many tokens', async () => {
    expect((await read('\n'.repeat(1_500_001))).problems[0].message).to.include('limit of 1500000 YAML tokens');
  });

  it('refuses a file over the limit', async () => {
    expect(await read('#'.repeat(8 * 2 ** 20 + 1)).catch(String)).to.include('larger than the limit of 8 MiB');
  });
});
