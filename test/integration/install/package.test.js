import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { components } from '#cli/manifests/components.js';
import { ROOT } from '#hack/lab/paths.js';
import { capture, run, scratchDirectory } from '#hack/lab/processes.js';
import { cluster, clusterSpec, infrastructure } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const PACKAGE = 'cluster-api-provider-openstack-ts';
const NOT_CLONED = ['.git', 'node_modules', 'out', 'dist'];
const IMAGE = 'registry.example.com/capo-ts:v1';

function shell(script, cwd) {
  const env = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
  return run('sh', ['-ec', script], { cwd, env });
}

/** Uncommitted edits included. */
function copyOfSources(without) {
  const copy = scratchDirectory('sources');
  for (const name of readdirSync(ROOT).filter((each) => !without.includes(each)))
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  // The checkout's own build has checked the types, and the output is the same without doing so three more times.
  const tsconfig = join(copy, 'tsconfig.json');
  writeFileSync(tsconfig, readFileSync(tsconfig, 'utf8').replace('"strict": true', '"noCheck": true, $&'));
  return copy;
}

async function install(source) {
  const project = scratchDirectory('project');
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await shell(`npm install '${source}'`, project);
  return project;
}

/** Follows the Dockerfile with a folder for each stage's root, and this machine's Node.js for the base image. */
async function followDockerfile() {
  const context = copyOfSources(readFileSync(join(ROOT, '.dockerignore'), 'utf8').split('\n'));
  const lines = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').replaceAll('\\\n', '').split('\n');
  const roots = {};
  let image;
  for (const line of lines.filter((each) => /^\w/.test(each))) {
    const [instruction, ...words] = line.split(/ +/);
    if (instruction === 'FROM') {
      image = { root: (roots[words.at(-1)] = scratchDirectory('stage')), WORKDIR: '/' };
    } else if (instruction === 'RUN') {
      await shell(words.join(' '), join(image.root, image.WORKDIR));
    } else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') ? roots[words.shift().slice('--from='.length)] : context;
      const target = words.pop();
      const into = join(image.root, image.WORKDIR, target);
      mkdirSync(dirname(into), { recursive: true });
      for (const source of words) {
        cpSync(join(from, source), target.endsWith('/') ? join(into, source) : into, {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    } else {
      image[instruction] = words.join(' ');
    }
  }
  return image;
}

async function doesTheMainJob(t, command, name) {
  expect(await run(command, ['manifests', '--image', IMAGE])).to.equal(components(IMAGE));
  const manager = await t.startManager({ command });
  await t.apply(cluster({}, { labels: { team: 'web' } }));
  const { status } = await t.machine(name);
  expect(await t.server(name)).to.include({ status: 'ACTIVE', hostId: status.hostID });
  expect((await t.server(name)).tags).to.include('team=web');
  expect(await manager.stop('SIGTERM')).to.equal(0);
}

story('outside the checkout', { manager: false }, (step) => {
  let project;

  step('the package from npm pack prints the components and boots a machine', async (t) => {
    // Packing builds, which must not disturb the checkout that the other tests run from.
    const sources = copyOfSources(NOT_CLONED);
    symlinkSync(join(ROOT, 'node_modules'), join(sources, 'node_modules'));
    const tarball = (await shell('npm pack --silent', sources)).trim().split('\n').at(-1);
    project = await install(join(sources, tarball));
    expect(existsSync(join(project, 'node_modules', PACKAGE, 'dist/hack'))).to.equal(false);
    await doesTheMainJob(t, join(project, 'node_modules/.bin/capo-ts'), 'from-pack');
  });

  step('its types accept a manifest, and refuse one with a field of the other version', async () => {
    const manifest = (spec) => JSON.stringify(infrastructure('OpenStackCluster', 'demo', clusterSpec(spec)));
    const source = [
      `import type { Manifest } from '${PACKAGE}';`,
      `export const good: Manifest<'v1beta2', 'OpenStackCluster'> = ${manifest({ apiServer: { port: 443 } })};`,
      `export const bad: Manifest<'v1beta2', 'OpenStackCluster'> = ${manifest({ apiServerPort: 443 })};`,
    ];
    writeFileSync(join(project, 'cluster.ts'), source.join('\n'));
    const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'cluster.ts'];
    const { stdout } = await capture(join(ROOT, 'node_modules/.bin/tsc'), options, { cwd: project });
    expect(stdout.trim()).to.match(/^cluster\.ts\(3,\d+\): error [^\n]*apiServerPort[^\n]*$/);
  });

  step('the package from a git URL prints the components and boots a machine', async (t) => {
    const sources = copyOfSources(NOT_CLONED);
    await shell(
      'git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -q --no-gpg-sign -m Sources',
      sources,
    );
    await doesTheMainJob(t, join(await install(`git+file://${sources}`), 'node_modules/.bin/capo-ts'), 'from-git');
  });

  step("the Dockerfile's steps give a command that does the same, without the tools that built it", async (t) => {
    const { root, ENV, USER, ENTRYPOINT } = await followDockerfile();
    expect(USER).to.match(/^[1-9]\d*:/);
    expect(existsSync(join(root, 'app/node_modules/typescript'))).to.equal(false);
    const command = JSON.parse(ENTRYPOINT).at(-1);
    expect(command).to.equal(join(/^PATH=([^:]+)/.exec(ENV)[1], 'capo-ts'));
    await doesTheMainJob(t, join(root, command), 'from-image');
  });
});
