// Octavia's providers and flavors. As under CAPO, one that the cloud does not offer gives way to the default.
import { unlessForbidden, unlessUnanswered, userErrorOf } from './failures.js';
import type { References } from './references.js';
import type { Resolver } from './resolver.js';
import { UserError } from '../user-error.js';
import { isUuid } from '../uuid.js';

/** The names under which Octavia's releases have offered one and the same driver. */
export const AMPHORA_NAMES = ['amphora', 'amphorav2', 'octavia'];

/** The provider to ask for. Undefined asks for the default. Where that is not what the spec says, there is a warning. */
export async function chooseProvider(
  resolver: Resolver,
  references: References,
  name: string,
): Promise<string | undefined> {
  const offered = await resolver.required(unlessForbidden(references.loadBalancerProviders()));
  if (!offered || offered.includes(name)) return name;
  const alias = AMPHORA_NAMES.includes(name) ? AMPHORA_NAMES.find((each) => offered.includes(each)) : undefined;
  if (!alias)
    return orDefault(
      resolver,
      'provider',
      references.loadBalancerProvider(name).then(() => name),
    );
  warn(resolver, `load balancer provider "${name}" is called "${alias}" on this cloud`);
  return alias;
}

/** As `chooseProvider`. It gives the flavor's id. */
export function chooseFlavor(resolver: Resolver, references: References, name: string): Promise<string | undefined> {
  const lookUp = references.loadBalancerFlavor(name);
  return orDefault(
    resolver,
    'flavor',
    (isUuid(name) ? unlessUnanswered(lookUp) : lookUp).then((found) => found?.id ?? name),
  );
}

async function orDefault(resolver: Resolver, noun: string, lookUp: Promise<string>): Promise<string | undefined> {
  const error = await resolver.required(userErrorOf(lookUp));
  if (error) warn(resolver, `the default ${noun} is used, since ${error.message}`);
  return lookUp.catch(() => undefined);
}

function warn(resolver: Resolver, message: string): void {
  resolver.add({ severity: 'warning', error: new UserError('ReferenceNotFound', message) });
}
