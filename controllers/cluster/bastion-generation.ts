// A bastion's generation is a hash of the fields of its spec that cannot be changed in place. It has nothing to do with
// `metadata.generation`. It is part of the bastion's slots, so a spec that needs a new server gives new slots.
//
// The first release also hashed empty values, such as `tags: []`. A server with such a legacy hash is kept. Both hashes
// are stored formats.
import type { ClusterSpec, MachineSpec, OpenStackCluster } from '../../api/index.js';
import { isObject } from '../../api/json.js';
import { MARK_PREFIX } from '../../api/mark.js';
import { digest } from '../../cloud/ownership/mark.js';
import { isEditable } from '../../cloud/tags/apply.js';
import type { Server } from '../../openstack/nova.js';
import { sameJson } from '../../runtime/status.js';
import type { Scope } from '../framework/context.js';

/** The metadata item in which a server with a legacy hash has its generation. A stored format. */
const GENERATION_KEY = `${MARK_PREFIX}generation`;

/** Fields for which false, zero or an empty text is not the same as no value. */
const KEPT_WHEN_EMPTY = ['enablePortSecurity', 'adminStateUp', 'propagateUplinkStatus', 'bool', 'number', 'value'];

/** The fields that are hashed. Leaving out another would change the hash, and so replace people's bastions. */
function fixedPartOf(spec: MachineSpec): object {
  const ports = spec.ports?.map((port) => ({ ...port, tags: undefined, allowedAddressPairs: undefined }));
  const { tags, serverMetadata, identityRef, providerID, fallbackFlavors, ...fixed } = spec;
  return { ...fixed, ports };
}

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

/** The generation in the bastion's slots: the spec's, or the legacy hash if a server for this spec has that. */
export async function currentGeneration({ context, resources, project }: Scope<OpenStackCluster>) {
  const { spec } = context.object;
  const wanted = bastionGeneration(spec);
  if (!wanted || !spec.bastion?.spec) return undefined;
  const legacyHash = hashOf(fixedPartOf(spec.bastion.spec), spec.bastion.availabilityZone);
  for (const [slot, { metadata }] of await resources.findAll(
    project.caches.servers,
    (each) => !each.endsWith(wanted),
  )) {
    if (generationIn(slot) === legacyHash || metadata[GENERATION_KEY] === wanted) return generationIn(slot);
  }
  return wanted;
}

/** Writes the generation on a server with a legacy hash, so that it is kept if the empty values leave the spec. */
export async function recordGeneration(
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
