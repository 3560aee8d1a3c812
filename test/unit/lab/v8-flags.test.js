import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { CAPO_TS, v8Flags } from '#hack/lab/manager.js';
import { ROOT } from '#hack/lab/paths.js';
import { capture } from '#hack/lab/processes.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

describe("the manager's V8 flags", () => {
  it('are the same in the image, the Deployment and the lab', () => {
    const entrypoint = JSON.parse(/^ENTRYPOINT (.*)/m.exec(read('Dockerfile'))[1]);
    const [{ command }] = parse(read('config/manager/deployment.yaml')).spec.template.spec.containers;
    expect(command).to.eql([...entrypoint, 'run']);
    expect(entrypoint.slice(1, -1)).to.eql(v8Flags()).and.include('--optimize-for-size');
  });

  it('are known to this version of Node.js, which would not start otherwise', async () => {
    expect(await capture(process.execPath, [...v8Flags(), CAPO_TS, '--version'])).to.include({ code: 0, stderr: '' });
  });
});
