import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { secretData } from '#hack/lab/openstack-api.js';
import { ROOT } from '#hack/lab/paths.js';
import { capture, scratchDirectory } from '#hack/lab/processes.js';

export const MAIN = join(ROOT, 'dist/cli/main.js');

/** Runs `capo-ts`, blind to any cloud of the person who runs the tests. Gives `{ code, stdout, stderr }`. */
export function capoTs(args, { env, ...options } = {}) {
  const cleared = Object.keys(process.env).filter((name) => name.startsWith('OS_'));
  const blind = { ...Object.fromEntries(cleared.map((name) => [name, undefined])), OS_CLIENT_CONFIG_FILE: '/dev/null' };
  return capture(process.execPath, [MAIN, ...args], { ...options, env: { ...blind, ...env } });
}

/** Runs it against a world's management cluster and namespace, with the world's project as the local cloud `openstack`. */
export function capoTsIn(t, args, options) {
  const { cacert, 'clouds.yaml': cloudsYaml } = secretData(t.api.account);
  const directory = folderWith({ 'clouds.yaml': cloudsYaml, ...(cacert && { 'ca.pem': cacert }) });
  const env = {
    KUBECONFIG: t.plane.kubeconfig,
    OS_CLIENT_CONFIG_FILE: join(directory, 'clouds.yaml'),
    OS_CACERT: cacert && join(directory, 'ca.pem'),
  };
  return capoTs([...args, '-n', t.namespace], { ...options, env });
}

export function folderWith(files) {
  const directory = scratchDirectory('command');
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return directory;
}

/** Objects, and lists of them, as one YAML stream. */
export function yamlOf(...objects) {
  return objects
    .flat(Infinity)
    .map((object) => stringify(object, { aliasDuplicateObjects: false }))
    .join('---\n');
}

/** Leaves an object's resources behind, as removing its finalizer by force does. Its owner has the same name. */
export async function abandon(t, kind, ownerKind, name) {
  await t.patch(kind, name, { metadata: { annotations: { 'cluster.x-k8s.io/paused': 'true' } } });
  await t.condition(kind, name, 'Paused');
  await t.remove(ownerKind, name);
  await t.remove(kind, name);
  await t.patch(kind, name, { metadata: { finalizers: null } });
  await t.gone(kind, name);
}
