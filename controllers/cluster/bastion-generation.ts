// A bastion's generation is a hash of what cannot be changed in place. It is part of the bastion's slots, and so of its
// marks: a spec that needs a new server gives a new generation. The hash is a stored format.
import type { ClusterSpec, MachineSpec, OpenStackCluster } from '../../api/index.js';
import { isObject } from '../../api/json.js';
import { MARK_PREFIX } from '../../api/mark.js';
import { digest } from '../../cloud/ownership/mark.js';
import { isEditable } from '../../cloud/tags/apply.js';
import type { Server } from '../../openstack/nova.js';
import { sameJson } from '../../runtime/status.js';
import type { Scope } from '../framework/context.js';
import { fixedPartOf } from '../resources/server/spec.js';

/** On a server whose marks have a hash that took in empty values: the generation that it stands for. A stored format. */
const GENERATION_KEY = `${MARK_PREFIX}generation`;

/** Fields for which false, zero or an empty text is not the same as no value. */
const KEPT_WHEN_EMPTY = ['enablePortSecurity', 'adminStateUp', 'propagateUplinkStatus', 'bool', 'number', 'value'];

function hashOf(fixedPart: unknown, zone: string | undefined): string {
  const sorted = (_: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return `bastion-${digest(JSON.stringify([fixedPart, zone], sorted), 8)}`;
}

function withoutEmptyValues(value: unknown, kept: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutEmptyValues(item, kept));
  if (!isObject(value)) return value;
  const isEmpty = (item: unknown) => !item || sameJson(item, []) || sameJson(item, {});
  const entries = Object.entries(value).map(([key, item]) => [key, withoutEmptyValues(item, kept)] as const);
  return Object.fromEntries(entries.filter(([key, item]) => kept.includes(key) || !isEmpty(item)));
}

/** Equal for specs that give the same server. Go clients drop empty values when they write an object back. */
function normalised(spec: MachineSpec): unknown {
  // A port's `trunk: false` means something only where it overrides the machine's.
  const kept = spec.trunk ? [...KEPT_WHEN_EMPTY, 'trunk'] : KEPT_WHEN_EMPTY;
  const result = withoutEmptyValues(fixedPartOf(spec), kept);
  return isObject(result) && sameJson(result.ports, [{}]) ? { ...result, ports: undefined } : result;
}

/** Undefined where the spec asks for no bastion. */
export function bastionGeneration({ bastion }: ClusterSpec): string | undefined {
  if (!bastion?.enabled || !bastion.spec) return undefined;
  return hashOf(normalised(bastion.spec), bastion.availabilityZone === '' ? undefined : bastion.availabilityZone);
}

export function generationIn(slot: string): string | undefined {
  return slot.split('.').find((part, index) => index === 1 && /^bastion-[0-9a-f]{8}$/.test(part));
}

/** The spec's generation, unless there is a server for the same spec under a hash that took in empty values. */
export async function currentGeneration({ context, resources, project }: Scope<OpenStackCluster>) {
  const { spec } = context.object;
  const wanted = bastionGeneration(spec);
  if (!wanted || !spec.bastion?.spec) return undefined;
  const withEmptyValues = hashOf(fixedPartOf(spec.bastion.spec), spec.bastion.availabilityZone);
  for (const [slot, { metadata }] of await resources.findAll(
    project.caches.servers,
    (each) => !each.endsWith(wanted),
  )) {
    if (generationIn(slot) === withEmptyValues || metadata[GENERATION_KEY] === wanted) return generationIn(slot);
  }
  return wanted;
}

/** Has such a server say what it stands for, so that it stays when the empty values go. */
export async function noteGeneration(
  { context, project, call }: Scope<OpenStackCluster>,
  server: Server,
  slot: string,
): Promise<void> {
  const wanted = bastionGeneration(context.object.spec);
  if (!wanted || [generationIn(slot), server.metadata[GENERATION_KEY]].includes(wanted)) return;
  if (!isEditable(server) || server.locked) return;
  await project.api.nova.servers.mergeMetadata(server.id, { [GENERATION_KEY]: wanted }, call);
  project.caches.servers.amend(server.id, { metadata: { ...server.metadata, [GENERATION_KEY]: wanted } });
}
