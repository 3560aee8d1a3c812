import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { ROOT } from '#hack/lab/paths.js';
import { freePort } from '#hack/lab/ports.js';
import { capture, Daemon, fetchText, scratchDirectory } from '#hack/lab/processes.js';
import { eventually } from '#hack/lab/wait.js';

const failure = (work) =>
  work.then(
    () => expect.fail('it succeeded'),
    ({ message }) => message,
  );

describe("the lab's processes", () => {
  it('end, and their folders go, when their parent is killed', async () => {
    const port = await freePort();
    const script = `
      import { Daemon, scratchDirectory } from '#hack/lab/processes.js';
      const directory = scratchDirectory('orphan');
      const args = ['-e', 'http.createServer((_, reply) => reply.end("up")).listen(${port}, "127.0.0.1")'];
      await new Daemon({ command: process.execPath, args, logFile: directory + '/log' }).start();
      process.stdout.write(directory);`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
    const directory = String(await once(parent.stdout, 'data'));
    const answer = () => fetchText(`http://127.0.0.1:${port}/`);
    expect(await eventually(answer)).to.equal('up');
    expect(existsSync(directory)).to.equal(true);

    parent.kill('SIGKILL');
    await eventually(() => failure(answer()));
    await eventually(() => expect(existsSync(directory)).to.equal(false));
  });

  it('that exit before they are ready are reported with the end of their log', async () => {
    const daemon = new Daemon({
      command: '/bin/sh',
      args: ['-c', 'echo address in use; exit 1'],
      logFile: join(scratchDirectory('daemon'), 'server.log'),
      ready: () => Promise.reject(new Error('not yet')),
    });
    expect(await failure(daemon.start())).to.equal('server exited. Its log ends:\naddress in use');
  });
});

describe('the sandbox', () => {
  it('says what to install when it can install nothing', async () => {
    const empty = scratchDirectory('empty');
    const env = { PATH: empty, XDG_CACHE_HOME: empty, KUBEBUILDER_ASSETS: undefined };
    const { code, stderr } = await capture(process.execPath, [join(ROOT, 'dist/hack/sandbox/main.js')], { env });
    expect(code).to.equal(1);
    expect(stderr).to.match(/cannot find etcd, kube-apiserver.*\n.*install micromamba/);
  });
});

describe('the test runner', () => {
  const runTests = (...args) => capture(process.execPath, [join(ROOT, 'dist/hack/test/main.js'), ...args]);

  it('refuses what is neither a suite nor a test file', async () => {
    const { code, stderr } = await runTests('integraton');
    expect(code).to.equal(1);
    expect(stderr).to.include('"integraton" is neither a suite');
  });

  it('fails when no test matches', async () => {
    const { code, stdout } = await runTests(import.meta.filename, '--grep', 'no such title');
    expect(code).to.equal(1);
    expect(stdout).to.match(/\n0 passed, 0 failed\n$/);
  });
});
