import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '#hack/lab/paths.js';

export const pages = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => join('docs', name)),
].filter((path) => path.endsWith('.md'));

/** Every YAML block in the docs. */
export const examples = pages.flatMap((page) => {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)].map((match) => {
    const documents = parseAllDocuments(match[1]);
    return {
      where: `${page}:${text.slice(0, match.index).split('\n').length}`,
      errors: documents.flatMap(({ errors }) => errors.map(({ message }) => message)),
      objects: documents.map((document) => document.toJS()),
    };
  });
});
