import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import type { Environment } from '../lab/processes.js';

const container = z.object({ env: z.array(z.object({ name: z.string(), value: z.string().optional() })).default([]) });
const deployment = z.object({
  metadata: z.object({ namespace: z.string() }),
  spec: z.object({ template: z.object({ spec: z.object({ containers: z.array(container) }) }) }),
});

/** Where a provider's components run its manager, and the variables that they give it outright. */
export function deploymentIn(components: string): { namespace: string; env: Environment } {
  const found = parseAllDocuments(components).find((document) => document.get('kind') === 'Deployment');
  const { data } = deployment.safeParse(found?.toJS());
  if (!data) throw new Error('the components have no Deployment with a namespace and a container');
  const variables = data.spec.template.spec.containers[0]?.env.filter(({ value }) => value !== undefined) ?? [];
  return {
    namespace: data.metadata.namespace,
    env: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
  };
}
