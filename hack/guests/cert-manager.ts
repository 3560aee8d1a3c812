import { cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { goSource } from '../lab/go.js';
import { run, scratchDirectory } from '../lab/processes.js';
import { tool } from '../lab/tools.js';
import { unlessCurrent } from './cache.js';
import { inCache } from './paths.js';
import { CERT_MANAGER, CERT_MANAGER_VERSION } from './programs.js';

const FOLDER = inCache('repository/cert-manager', CERT_MANAGER_VERSION);

/** For clusterctl's configuration. */
export const CERT_MANAGER_RELEASE = { url: join(FOLDER, 'cert-manager.yaml'), version: CERT_MANAGER_VERSION };

// There is one of each, and on busy cores it would lose its lease and exit.
const ALONE = { extraArgs: ['--leader-elect=false'] };

const VALUES = {
  ...ALONE,
  image: { tag: CERT_MANAGER_VERSION },
  cainjector: { ...ALONE, image: { tag: CERT_MANAGER_VERSION } },
  webhook: { image: { tag: CERT_MANAGER_VERSION }, livenessProbe: { failureThreshold: 100 } },
  startupapicheck: { enabled: false },
};

const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'cert-manager' } };

/** Renders cert-manager's own chart, with its CRDs, as the one file that a release of it has. */
export function installCertManagerManifest(): Promise<void> {
  return unlessCurrent({ path: FOLDER, inputs: VALUES, activity: "Rendering cert-manager's chart" }, async () => {
    const deploy = join(await goSource(CERT_MANAGER), 'deploy');
    const chart = scratchDirectory('chart');
    cpSync(join(deploy, 'charts/cert-manager'), chart, { recursive: true });
    cpSync(join(deploy, 'crds'), join(chart, 'templates'), {
      recursive: true,
      filter: (path) => !path.endsWith('.md'),
    });
    renameSync(join(chart, 'Chart.template.yaml'), join(chart, 'Chart.yaml'));
    const args = ['template', 'cert-manager', chart, '--namespace=cert-manager', '--values=-'];
    const objects = await run(await tool('helm'), args, { input: JSON.stringify(VALUES) });
    mkdirSync(FOLDER);
    writeFileSync(CERT_MANAGER_RELEASE.url, `${JSON.stringify(NAMESPACE)}\n${objects}`);
  });
}
