import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { secretData, type Account } from '../lab/openstack-api.js';
import { ROOT } from '../lab/paths.js';

export const EXAMPLE = 'config/examples/sandbox.yaml';

/** What the user's cloud calls the things that the example needs: each a name or an id. */
export interface Choices {
  image?: string;
  flavor?: string;
  externalNetwork?: string;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const PLACES: Record<string, [keyof Choices, string[]][]> = {
  OpenStackCluster: [['externalNetwork', ['spec']]],
  OpenStackMachine: [
    ['image', ['spec']],
    ['flavor', ['spec']],
  ],
  OpenStackMachineTemplate: [
    ['image', ['spec', 'template', 'spec']],
    ['flavor', ['spec', 'template', 'spec']],
  ],
};

/** The example and its credentials, as YAML. */
export function example(account: Account, choices: Choices): string {
  const documents = parseAllDocuments(readFileSync(join(ROOT, EXAMPLE), 'utf8'));
  for (const document of documents) {
    for (const [field, path] of PLACES[String(document.get('kind'))] ?? []) {
      const choice = choices[field];
      if (choice) document.setIn([...path, field], UUID.test(choice) ? { id: choice } : { filter: { name: choice } });
    }
  }
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'credentials' },
    stringData: secretData(account),
  };
  return [secret, ...documents.map(({ contents }) => contents)].map((each) => stringify(each)).join('---\n');
}
