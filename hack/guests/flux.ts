// Flux's two controllers as processes beside the management cluster, and a Git server for them to read.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { flags, kubectl, type CommandAccess } from '../lab/control-plane.js';
import { goSource } from '../lab/go.js';
import { freePort } from '../lab/ports.js';
import { Daemon, fetchText } from '../lab/processes.js';
import { inCache, RUN } from './paths.js';
import { GO_PROGRAMS, goProgram } from './programs.js';

const CONTROLLERS = ['source-controller', 'kustomize-controller'] as const;
type Controller = (typeof CONTROLLERS)[number];

const crdsOf = (name: Controller): string => inCache('go', GO_PROGRAMS[name].module, 'crds');

export async function installFlux(): Promise<void> {
  for (const name of CONTROLLERS) {
    await goProgram(name);
    if (existsSync(crdsOf(name))) continue;
    cpSync(join(await goSource(GO_PROGRAMS[name].module), 'config/crd/bases'), crdsOf(name), { recursive: true });
  }
}

export async function startFlux(management: CommandAccess): Promise<void> {
  await kubectl(management, ['create', 'namespace', 'flux-system']);
  await kubectl(management, ['create', ...CONTROLLERS.map((name) => `--filename=${crdsOf(name)}`)]);
  const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
  const [storage, path] = [await address(), join(RUN, 'flux')];
  mkdirSync(path);
  const own = {
    'source-controller': { 'storage-path': path, 'storage-addr': storage, 'storage-adv-addr': storage },
    'kustomize-controller': {},
  };
  for (const name of CONTROLLERS) {
    const health = await address();
    await new Daemon({
      command: await goProgram(name),
      args: flags({ 'health-addr': health, 'metrics-addr': await address(), ...own[name] }),
      env: { KUBECONFIG: management.kubeconfig, RUNTIME_NAMESPACE: 'flux-system' },
      logFile: join(RUN, `${name}.log`),
      ready: () => fetchText(`http://${health}/readyz`),
    }).start();
  }
}

/** Lets a repository be cloned over HTTP, and gives its URL. */
export async function serveGit(repository: string): Promise<string> {
  const server = createServer((request, response) => {
    const listing = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${listing ? 'advertisement' : 'result'}`);
    if (listing) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(listing ? ['--advertise-refs'] : []), repository]);
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${port}/fleet.git`;
}
