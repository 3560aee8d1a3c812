import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { runMain } from '../lab/processes.js';
import { packageVersion, writeRelease } from './repository.js';

async function release({ image, out }: { image: string; out: string }): Promise<void> {
  const folder = await writeRelease({ image, out: resolve(out), version: packageVersion() });
  console.log(`Wrote ${folder}. For clusterctl to find it, put this in ~/.config/cluster-api/clusterctl.yaml:

providers:
  - name: openstack-ts
    type: InfrastructureProvider
    url: ${join(folder, 'infrastructure-components.yaml')}`);
}

await runMain(() =>
  new Command('release')
    .description('Writes a clusterctl repository for the version in package.json. See docs/getting-started/install.md.')
    .requiredOption('--image <reference>', "the manager's image, with its registry and tag")
    .option('--out <folder>', 'where to write', 'out')
    .action(release)
    .parseAsync(),
);
