import type { Scope } from '../../framework/context.js';
import type { ServerSpec } from './spec.js';
import type { Resolved } from './resolve.js';
import { ensureVolumes } from './volumes.js';

/** A port or volume with a reference that only the cloud can judge goes first, so that its refusal leaves nothing behind. */
export async function createUnconfirmedFirst(scope: Scope, serverSpec: ServerSpec, wanted: Resolved): Promise<void> {
  const { resources, project } = scope;
  const ports = wanted.ports.map(({ body, resolver }, index) => ({
    resolver,
    create: () => resources.ensure(project.caches.ports, serverSpec.slots.port(index), { body: () => body }),
  }));
  const volumes = wanted.volumes.map((request) => ({
    resolver: request.resolver,
    create: () => ensureVolumes(scope, serverSpec, [request]),
  }));
  for (const { resolver, create } of [...ports, ...volumes]) {
    if (resolver.warnings.length === 0) continue;
    try {
      await create();
    } catch (error) {
      throw resolver.explain(error);
    }
  }
}
