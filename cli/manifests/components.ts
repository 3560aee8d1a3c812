import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';

/** The placeholder image in config/manager. */
const PLACEHOLDER = 'image: localhost/capo-ts:dev';

const REGISTRY = /^(localhost(:\d+)?|[\w-]+(\.[\w-]+)+(:\d+)?|[\w-]+:\d+)$/;
const REPOSITORY = /^[a-z\d][a-z\d._/-]*(?=[:@])(:\w[\w.-]{0,127})?(@sha256:[a-f\d]{64})?$/;

const kustomization = z.strictObject({ apiVersion: z.string(), kind: z.string(), resources: z.array(z.string()) });

function documentsIn(folder: string): string[] {
  const { resources } = kustomization.parse(parse(readFileSync(join(folder, 'kustomization.yaml'), 'utf8')));
  return resources.flatMap((entry) =>
    entry.endsWith('.yaml') ? readFileSync(join(folder, entry), 'utf8') : documentsIn(join(folder, entry)),
  );
}

/** Returns the output of `kustomize build config/default`, without needing kustomize. */
export function components(image?: string): string {
  const text = documentsIn(join(import.meta.dirname, '../../../config/default')).join('---\n');
  if (image === undefined) return text;
  // clusterctl refuses an image without a registry or a tag, but only when somebody installs it.
  const [registry = '', ...path] = image.split('/');
  if (!REGISTRY.test(registry) || !REPOSITORY.test(path.join('/'))) {
    throw new Error(
      `image ${JSON.stringify(image)} needs a registry, a lower-case name and a tag or digest, as in registry.example.com/capo-ts:v0.1.0`,
    );
  }
  return text.replace(PLACEHOLDER, `image: ${image}`);
}
