import { z } from 'zod';
import { atLeastOne, exactlyOne, nonEmpty, optional, setOf, text, uuid } from './keywords.js';

export const identityRef = z.strictObject({
  type: z
    .enum(['Secret', 'ClusterIdentity'])
    .default('Secret')
    .describe('Whether `name` is a Secret in this namespace or an OpenStackClusterIdentity.'),
  name: nonEmpty.describe('The Secret or identity. The Secret holds `clouds.yaml` and, for a private CA, `cacert`.'),
  cloudName: nonEmpty.describe('The entry of `clouds.yaml` to use.'),
  region: text("Overrides the entry's `region_name`. Once there are resources, it can only be set to their region."),
});

const filterTags = setOf(z.string().regex(/^[^,]+$/, 'must not be empty or contain a comma'));

const neutronFilter = {
  name: text('Matches this exact name.'),
  description: text('Matches this exact description.'),
  projectID: text('Matches what this project owns.'),
  tags: optional(filterTags, 'Matches what has all of these tags.'),
  tagsAny: optional(filterTags, 'Matches what has any of these tags.'),
  notTags: optional(filterTags, 'Leaves out what has all of these tags.'),
  notTagsAny: optional(filterTags, 'Leaves out what has any of these tags.'),
};

function idOrFilter<S extends z.ZodRawShape>(filter: S) {
  return {
    id: optional(uuid, 'The id in OpenStack.'),
    filter: optional(atLeastOne(filter), 'A search. Everything that it gives must match.'),
  };
}

/** A network, router or security group. */
export const neutronRef = exactlyOne(idOrFilter(neutronFilter));

export const subnetRef = exactlyOne(
  idOrFilter({
    ...neutronFilter,
    ipVersion: optional(z.int32(), 'Matches this address family: 4 or 6.'),
    gatewayIP: text('Matches this gateway address.'),
    cidr: text('Matches this address range.'),
    ipv6AddressMode: text('Matches this way of assigning IPv6 addresses.'),
    ipv6RAMode: text('Matches this mode of router advertisements.'),
  }),
);

export const serverGroupRef = exactlyOne(idOrFilter({ name: neutronFilter.name }));

export const imageRef = exactlyOne({
  ...idOrFilter({ name: neutronFilter.name, tags: optional(setOf(z.string()), 'Matches what has all of these tags.') }),
  imageRef: optional(
    z.strictObject({ name: nonEmpty.describe('Its name, in this namespace.') }),
    'An Image of the OpenStack Resource Controller. The machine waits until it is available.',
  ),
});

// Both may be given because v1beta1 allows both, and whatever is stored must be valid in either version.
export const flavorRef = atLeastOne({
  id: text('The id in OpenStack. Wins over `filter`.'),
  filter: optional(atLeastOne({ name: neutronFilter.name }), 'A search, which must find one flavor.'),
});
