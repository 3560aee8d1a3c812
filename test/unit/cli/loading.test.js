import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { ROOT } from '#hack/lab/paths.js';

/** The packages and built-in modules that Node.js loads together with these compiled files. Dynamic imports are not followed. */
function packagesLoadedBy(...paths) {
  const files = new Set(paths.map((path) => join(ROOT, 'dist', path)));
  const packages = new Set();
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?:.* from )?'(.+)';$/gm)) {
      if (name.startsWith('.')) files.add(join(dirname(file), name));
      else packages.add(name.split('/')[0]);
    }
  }
  return [...packages];
}

describe('the manager', () => {
  it('loads no library that only another command needs', () => {
    const libraries = ['cli-truncate', 'es-toolkit', 'fast-json-patch', 'string-width'];
    expect(packagesLoadedBy('cli/check/run.js')).to.include.members(libraries);
    const loaded = packagesLoadedBy('cli/main.js', 'cli/run/manager.js');
    expect(loaded.filter((name) => libraries.includes(name))).to.eql([]);
  });

  // runtime/node-http.ts says what that would cost.
  it('does not import node:http', () => {
    const loaded = packagesLoadedBy('cli/main.js', 'cli/run/manager.js');
    expect(loaded).to.include('node:https').and.not.include('node:http');
  });
});
