import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { REASONS } from '#cloud/user-error.js';
import { ROOT } from '#hack/lab/paths.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

describe('docs/tasks/troubleshooting.md', () => {
  const [conditions, events] = read('docs/tasks/troubleshooting.md')
    .split('## Warnings that are only events')
    .map((part) => captures(part, /^\| `(\w+)`/gm));
  const code = ['cloud', 'controllers']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((path) => path.endsWith('.ts') && path !== join('cloud', 'problem.ts'))
    .map(read)
    .join('\n');

  it('has one row for each reason that a condition can have, and no other', () => {
    expect(conditions.toSorted()).to.eql(REASONS.toSorted());
  });

  it('lists no reason that the code never sets', () => {
    expect(conditions.filter((reason) => !code.includes(`'${reason}'`))).to.eql([]);
  });

  it('has a row for each warning that is only an event', () => {
    const warned = captures(code, /\.warn\(\s*[\w.]+,\s*'([A-Z]\w+)'/g).filter((reason) => !REASONS.includes(reason));
    expect(events).to.have.members([...new Set(warned)]);
  });
});
