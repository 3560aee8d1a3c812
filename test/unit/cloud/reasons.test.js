import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { REASONS } from '#cloud/reasons.js';
import { ROOT } from '#hack/lab/paths.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

/** The names in the first column of a page's tables. */
const rowsOf = (text) => captures(text, /^\| `(\w+)`/gm);

/** The source, without the list of reasons itself. */
const code = ['cloud', 'controllers']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)))
  .filter((path) => path.endsWith('.ts'))
  .map(read)
  .join('\n')
  .replace(/const REASONS = \[.*?\]/s, '');
const notInCode = (names) => names.filter((name) => !code.includes(`'${name}'`));

describe('docs/tasks/troubleshooting.md', () => {
  const reasons = rowsOf(read('docs/tasks/troubleshooting.md'));

  it('has one row for each reason that a condition can have, and no other', () => {
    expect(reasons.toSorted()).to.eql(REASONS.toSorted());
  });

  it('lists no reason that the code never sets', () => {
    expect(notInCode(reasons)).to.eql([]);
  });
});

describe('docs/reference/conditions.md', () => {
  it('has a row for each type of condition, and no other', () => {
    const valueOf = (constant) => captures(code, new RegExp(`const ${constant} = '([A-Z]\\w+)'`, 'g'));
    const types = [
      ...captures(code, /\bcondition: '(\w+)'/g),
      ...captures(code, /(?:\btype: |conditionFrom\()'(\w+)',\s+(?:status|'True')/g),
      ...captures(code, /\b(?:condition: |type: |conditionFrom\()([A-Z_]+)\b/g).flatMap(valueOf),
    ];
    expect([...new Set(rowsOf(read('docs/reference/conditions.md')))].toSorted()).to.eql([...new Set(types)].sort());
  });
});

describe('docs/reference/events.md', () => {
  const [normal, warnings] = read('docs/reference/events.md').split('## Warning events').map(rowsOf);

  it('has a row for each Normal event, and no other', () => {
    const recorded = captures(code, /\.(?:normal|event)\(\s*(?:[\w.]+,\s*)?'([A-Z]\w+)'/g);
    // An event about a cloud resource gets its reason from a variable.
    expect(normal.toSorted()).to.eql([...new Set([...recorded, 'Created', 'Deleted', 'LeftBehind'])].sort());
    expect(notInCode(normal)).to.eql([]);
  });

  it('has a row for each warning that is only an event, and no other', () => {
    const warned = captures(code, /\.warning\(\s*[\w.]+,\s*'([A-Z]\w+)'/g);
    expect(warnings.toSorted()).to.eql([...new Set(warned.filter((reason) => !REASONS.includes(reason)))].sort());
  });
});
