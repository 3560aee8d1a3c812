import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { components } from '../../cli/manifests/components.js';
import { ROOT } from '../lab/paths.js';
import { run } from '../lab/processes.js';
import { tool } from '../lab/tools.js';

/** Folders of config/templates. */
export const FLAVORS = ['default', 'flannel', 'without-lb', 'kube-vip', 'flatcar', 'topology', 'topology-flannel'];

const metadataSchema = z.object({ releaseSeries: z.array(z.object({ major: z.number(), minor: z.number() })) });

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** That of package.json, as clusterctl writes it. */
export function packageVersion(): string {
  return `v${z.object({ version: z.string() }).parse(JSON.parse(read('package.json'))).version}`;
}

function metadataFor(version: string): string {
  const text = read('config/metadata.yaml');
  const { releaseSeries } = metadataSchema.parse(parse(text));
  if (!releaseSeries.some(({ major, minor }) => version.startsWith(`v${major}.${minor}.`))) {
    throw new Error(`config/metadata.yaml has no release series for ${version}; add one, or clusterctl will refuse it`);
  }
  return text;
}

/** A cluster template, with its variables still to be filled in. */
export async function clusterTemplate(flavor: string): Promise<string> {
  return run(await tool('kustomize'), ['build', join(ROOT, 'config/templates', flavor)]);
}

/** The ClusterClass with its templates and add-ons. */
export async function clusterClass(): Promise<string> {
  return `${read('config/templates/clusterclass.yaml')}---\n${await clusterTemplate('class-addons')}`;
}

/** Writes one version of a clusterctl repository below `out`, and gives its folder. */
export async function writeRelease({
  out,
  version,
  image,
}: {
  out: string;
  version: string;
  image: string;
}): Promise<string> {
  const files: Record<string, string> = {
    'metadata.yaml': metadataFor(version),
    'infrastructure-components.yaml': components(image),
    'clusterclass-openstack-ts.yaml': await clusterClass(),
  };
  for (const flavor of FLAVORS) {
    files[flavor === 'default' ? 'cluster-template.yaml' : `cluster-template-${flavor}.yaml`] =
      await clusterTemplate(flavor);
  }
  const folder = join(out, 'infrastructure-openstack-ts', version);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
