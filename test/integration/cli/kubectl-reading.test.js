import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from 'chai';
import { readManifests } from '#cli/check/manifest-files.js';
import { capture, scratchDirectory } from '#hack/lab/processes.js';
import { tool } from '#hack/lab/tools.js';
import { ACCEPTED, ACCEPTED_BY_RECENT, REFUSED } from '../../support/odd-manifests.js';

const END_OF_FILE = { apiVersion: 'v1', kind: 'EndOfFile', metadata: { name: 'end' } };
const errorsOf = ({ problems }) => problems.filter(({ severity }) => severity === 'error');
/** JSON has no negative zero. */
const asJson = (value) => JSON.parse(JSON.stringify(value));

describe('capo-ts check and kubectl', () => {
  const expected = new Map();
  let directory, server;

  function write(name, content) {
    writeFileSync(join(directory, name), content);
    return join(directory, name);
  }

  /** An empty patch makes kubectl print the objects as it has read them. */
  async function kubectlReads(paths) {
    const args = [
      'patch',
      '--local',
      '--type=merge',
      '-p',
      '{}',
      '-o',
      'json',
      ...paths.flatMap((path) => ['-f', path]),
    ];
    const env = { KUBECONFIG: write('kubeconfig', ''), KUBECACHEDIR: directory };
    return capture(await tool('kubectl'), [...args, `--server=http://127.0.0.1:${server.address().port}`], { env });
  }

  before(async () => {
    directory = scratchDirectory('odd-manifests');
    // Some builds of kubectl ask a server for its version even with --local.
    server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
    await once(server, 'listening');

    const end = write('end', JSON.stringify(END_OF_FILE));
    const paths = Object.entries(ACCEPTED).flatMap(([name, content]) => [
      write(encodeURIComponent(name), content),
      end,
    ]);
    const { code, stdout, stderr } = await kubectlReads(paths);
    expect(code, stderr).to.equal(0);
    const objects = asJson(JSON.parse(`[${stdout.replaceAll('\n}\n{', '},{')}]`));
    for (const name of Object.keys(ACCEPTED)) {
      const count = objects.findIndex(({ kind }) => kind === END_OF_FILE.kind);
      expected.set(name, objects.splice(0, count + 1).slice(0, -1));
    }
  });
  after(() => server.close());

  for (const [name, content] of Object.entries(ACCEPTED)) {
    it(`read the same objects from ${name}`, async () => {
      const manifests = await readManifests([write('manifest', content)]);
      expect(errorsOf(manifests)).to.eql([]);
      expect(asJson(manifests.sources.map(({ object }) => object))).to.eql(expected.get(name)).and.not.be.empty;
    });
  }

  for (const [name, [content, objects]] of Object.entries(ACCEPTED_BY_RECENT)) {
    it(`read the same objects, from version 1.34, from ${name}`, async () => {
      const { sources, problems } = await readManifests([write('manifest', content)]);
      expect({ objects: sources.map(({ object }) => object), problems }).to.eql({ objects, problems: [] });
    });
  }

  for (const [name, content] of Object.entries(REFUSED)) {
    it(`both refuse ${name}`, async () => {
      const path = write('manifest', content);
      expect((await kubectlReads([path])).code).to.equal(1);
      expect(errorsOf(await readManifests([path]))[0]?.line).to.be.above(0);
    });
  }
});
