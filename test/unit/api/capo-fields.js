import { readFileSync } from 'node:fs';

/** Every field of CAPO's API. */
export const capoFields = readFileSync(new URL('fixtures/capo-fields.tsv', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => line.split('\t'))
  .map(([kind, version, path, type, required, fallback, values]) => ({
    name: `${kind} ${version} ${path}`,
    type,
    required,
    fallback,
    values,
  }));

const names = new Set(capoFields.map(({ name }) => name));

/** The list leaves out the specs of templates and of the bastion, which repeat those of a cluster or a machine. */
export function capoHas(kind, version, path) {
  if (path.startsWith('spec.template.spec.'))
    return capoHas(kind.replace('Template', ''), version, path.replace('template.spec.', ''));
  if (path.startsWith('spec.bastion.spec.'))
    return capoHas('OpenStackMachine', version, path.replace('bastion.spec.', ''));
  return ['spec', 'status'].includes(path) || names.has(`${kind} ${version} ${path}`);
}

/** What is left of an object that has been read into CAPO's Go types. */
export function throughCapoTypes({ spec, status, ...rest }) {
  const version = rest.apiVersion.split('/')[1];
  const prune = (value, path) => {
    if (Array.isArray(value)) return value.map((item) => prune(item, `${path}[]`));
    if (typeof value !== 'object' || /\.(labels|annotations|capacity|failureDomains)$/.test(path)) return value;
    const known = Object.entries(value).filter(([key]) => capoHas(rest.kind, version, `${path}.${key}`));
    return Object.fromEntries(known.map(([key, field]) => [key, prune(field, `${path}.${key}`)]));
  };
  return { ...rest, spec: prune(spec, 'spec'), status: status && prune(status, 'status') };
}
