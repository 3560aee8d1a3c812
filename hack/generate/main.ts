import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { stringify } from 'yaml';
import { kinds } from '../../api/kinds.js';
import { ROOT } from '../lab/paths.js';
import { runMain } from '../lab/processes.js';
import { crdOf } from './crds.js';
import { fieldReference } from './fields.js';
import { rbac } from './rbac.js';
import { mutatingConfiguration, validatingConfiguration } from './webhook.js';

function yamlOf(...objects: object[]): string {
  const documents = objects.map((object) =>
    stringify(object, { aliasDuplicateObjects: false, lineWidth: 0, compat: 'yaml-1.1' }),
  );
  return `# Written by \`npm run generate\`.\n${documents.join('---\n')}`;
}

function kustomization(folder: string, files: Record<string, string>): [string, string][] {
  const index = yamlOf({
    apiVersion: 'kustomize.config.k8s.io/v1beta1',
    kind: 'Kustomization',
    resources: Object.keys(files),
  });
  return Object.entries({ ...files, 'kustomization.yaml': index }).map(([name, text]) => [join(folder, name), text]);
}

function generate({ check }: { check?: boolean }): void {
  const files: [string, string][] = [
    ...kustomization(
      'config/crd',
      Object.fromEntries(kinds.map((kind) => [`${kind.plural}.yaml`, yamlOf(crdOf(kind))])),
    ),
    ...kustomization('config/rbac', { 'manager.yaml': yamlOf(...rbac) }),
    ...kustomization('config/webhook', {
      'mutation.yaml': yamlOf(mutatingConfiguration),
      'validation.yaml': yamlOf(validatingConfiguration),
    }),
    ['docs/reference/fields.md', fieldReference()],
  ];
  const stale = files.filter(
    ([path, text]) => !existsSync(join(ROOT, path)) || readFileSync(join(ROOT, path), 'utf8') !== text,
  );
  if (check && stale.length > 0) {
    throw new Error(`out of date: ${stale.map(([path]) => path).join(', ')}. Run \`npm run generate\`.`);
  }
  for (const [path, text] of stale) {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    writeFileSync(join(ROOT, path), text);
    console.log(`wrote ${path}`);
  }
}

await runMain(() =>
  new Command('generate')
    .description('Writes the CRDs, RBAC, webhook configuration and field reference.')
    .option('--check', 'write nothing, and fail if a file is out of date')
    .action(generate)
    .parseAsync(),
);
