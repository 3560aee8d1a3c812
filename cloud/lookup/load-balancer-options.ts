// Octavia's providers and flavors. As under CAPO, one that the cloud does not offer gives way to the default.
import { idOf, userErrorOf, unlessForbidden } from './failures.js';
import type { References } from './references.js';
import { isUuid } from '../uuid.js';

/** The names under which Octavia's releases have offered one and the same driver. */
const AMPHORA_NAMES = ['amphora', 'amphorav2', 'octavia'];

export interface BalancerOption {
  /** What to send. Nothing asks for the default. */
  value?: string;
  /** Why that is not what the spec says. */
  warning?: string;
}

export async function chooseProvider(references: References, name: string | undefined): Promise<BalancerOption> {
  if (!name) return {};
  const offered = await unlessForbidden(references.loadBalancerProviders());
  if (!offered || offered.includes(name)) return { value: name };
  const alias = AMPHORA_NAMES.includes(name) ? AMPHORA_NAMES.find((each) => offered.includes(each)) : undefined;
  if (alias) return { value: alias, warning: `load balancer provider "${name}" is called "${alias}" on this cloud` };
  return fallBack('provider', references.loadBalancerProvider(name));
}

export async function chooseFlavor(references: References, name: string | undefined): Promise<BalancerOption> {
  if (!name) return {};
  const found = idOf({ id: isUuid(name) ? name : undefined }, () => references.loadBalancerFlavor(name));
  return (await userErrorOf(found)) ? fallBack('flavor', found) : { value: await found };
}

async function fallBack(noun: string, lookUp: Promise<unknown>): Promise<BalancerOption> {
  const problem = await userErrorOf(lookUp);
  return { warning: problem && `the default ${noun} is used, since ${problem.message}` };
}
