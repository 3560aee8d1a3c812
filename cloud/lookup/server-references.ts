// What a server refers to in Nova and Glance. A read by id finds what Nova would, where a list leaves things out.
import type { FlavorRef, ImageRef, ServerGroupRef } from '../../api/index.js';
import type { Image } from '../../openstack/glance.js';
import { exactlyOne } from './choice.js';
import { CAPABILITY_MS, named, namesOf, type Finder } from './finder.js';
import { unlessForbidden, unlessUnanswered } from './failures.js';
import { canonicalUuid } from '../uuid.js';

/** Nova's default for `metadata_items`. */
export const DEFAULT_METADATA_QUOTA = 128;

/** What Glance's default list leaves out, although the project can boot from it. */
const UNLISTED_IMAGES = [
  { visibility: 'community' },
  { visibility: 'shared', member_status: 'all' },
  { visibility: 'all', os_hidden: true },
];

export function serverReferences({ api: { nova, glance }, call, userId, where, shared, byName }: Finder) {
  const availableZones = async () => (await nova.zones(call)).filter(({ available }) => available);
  const serverGroupNamed = byName('server group', () => nova.serverGroups.list({}, call));

  return {
    /** `imageRef` must have been turned into an id. */
    image: shared('image', async ({ id, filter }: Pick<ImageRef, 'id' | 'filter'>) => {
      const names = async () => namesOf(await glance.images.list({ limit: 1000 }, call));
      const search = { noun: 'image', where, names };
      if (id)
        return exactlyOne(await readEitherSpelling(id, (each) => glance.images.get(each, call)), {
          ...search,
          wanted: { id },
        });
      const query = { name: exactName(filter?.name), tag: filter?.tags };
      // Anybody can publish a community image under any name, so one is offered and never chosen.
      const unlisted = async () => {
        const lists = await Promise.all(
          UNLISTED_IMAGES.map((which) => glance.images.list({ ...query, ...which }, call)),
        );
        return lists.flat().map((image) => ({ id: image.id, note: noteOn(image) }));
      };
      return exactlyOne(await glance.images.list(query, call), { ...search, wanted: filter ?? {}, unlisted });
    }),

    flavor: shared('flavor', async ({ id, filter }: FlavorRef) => {
      // Nova also takes a flavor's URL for its id.
      const [found] = id
        ? await readEitherSpelling(id.replace(/^.*\//, ''), (each) => nova.flavors.get(each, call))
        : [];
      if (found) return found;
      const wanted = [id, filter?.name].find(Boolean) ?? '';
      const listing = nova.flavors.list({}, call);
      const all = (await (id ? unlessUnanswered(listing) : listing)) ?? [];
      // An administrator can use every private flavor.
      const unlisted = async () =>
        named(await nova.flavors.list({ is_public: 'None' }, call), wanted).map((each) => ({
          id: each.id,
          note: 'private',
        }));
      return exactlyOne(named(all, wanted), {
        noun: 'flavor',
        wanted,
        where,
        names: async () => namesOf(await listing),
        unlisted,
      });
    }),
    extraSpecs: shared(
      'extraSpecs',
      async (flavorId: string) => (await unlessForbidden(nova.extraSpecs(flavorId, call))) ?? {},
    ),

    /** A key pair belongs to a user, and not to the project. */
    keyPair: shared(`keyPair of ${userId}`, async (wanted: string) => {
      const listing = nova.keyPairs.list(call);
      const listed = (await unlessForbidden(listing))?.find(({ name }) => name === wanted);
      // Nova's database usually ignores case, and only Nova can say whether it does.
      const found = listed ?? (await nova.keyPairs.get(wanted, call));
      return exactlyOne(found ? [found] : [], {
        noun: 'key pair',
        wanted,
        where,
        names: async () => namesOf(await listing),
      });
    }),

    serverGroup: shared('serverGroup', async ({ id, filter }: ServerGroupRef) => {
      if (!id) return serverGroupNamed(filter?.name ?? '');
      const found = await nova.serverGroups.get(canonicalUuid(id), call);
      const names = async () => namesOf(await nova.serverGroups.list({}, call));
      return exactlyOne(found ? [found] : [], { noun: 'server group', wanted: id, where, names });
    }),

    zones: shared('zones', async () => namesOf(await availableZones())),
    zone: byName('availability zone', availableZones),

    metadataQuota: shared(
      'metadataQuota',
      async () => {
        const limits = await unlessForbidden(nova.limits(call));
        const quota = limits ? (limits.maxServerMeta ?? -1) : DEFAULT_METADATA_QUOTA;
        return quota < 0 ? Infinity : quota;
      },
      CAPABILITY_MS,
    ),
  };
}

/** Whoever creates an image or a flavor may choose its id, so the spelling that was given comes first. */
async function readEitherSpelling<T>(id: string, read: (id: string) => Promise<T | undefined>): Promise<T[]> {
  for (const spelling of new Set([id, canonicalUuid(id)])) {
    const found = await read(spelling);
    if (found) return [found];
  }
  return [];
}

function noteOn({ visibility, os_hidden, owner }: Image): string {
  return `${os_hidden ? 'hidden' : visibility} image of project ${owner}`;
}

/** Glance reads a leading `in:` or `eq:` as an operator. */
function exactName(name: string | undefined): string | undefined {
  if (!name) return undefined;
  return /^(in|eq|neq|gte?|lte?):/.test(name) ? `eq:${name}` : name;
}
