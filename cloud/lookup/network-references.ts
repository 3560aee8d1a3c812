// What a cluster, a port or a pool refers to in Neutron.
import type { NetworkRef, SecurityGroupRef, SubnetRef } from '../../api/index.js';
import type { Collection } from '../../openstack/collection.js';
import type { Network } from '../../openstack/neutron.js';
import type { Query } from '../../openstack/session.js';
import { atLeastOne, exactlyOne, type Search } from './choice.js';
import { CAPABILITY_MS, namesOf, type Finder } from './finder.js';
import { normalCidr } from '../ip.js';
import { few, UserError } from '../user-error.js';
import { canonicalUuid } from '../uuid.js';

export function networkReferences({ api: { neutron }, call, projectId, where, shared }: Finder) {
  async function matching<T extends { name: string }>(
    noun: string,
    from: Collection<T>,
    ref: SubnetRef,
    scope: Query = {},
  ) {
    const names = async () => namesOf(await from.list(scope, call));
    const search: Search = { noun, wanted: ref.id ? { id: ref.id } : (ref.filter ?? {}), where, names };
    return [await from.list({ ...scope, ...queryOf(ref) }, call), search] as const;
  }

  return {
    network: shared('network', async (ref: NetworkRef) =>
      exactlyOne(...(await matching('network', neutron.networks, ref))),
    ),
    /** With no reference, the only one there is, if any. An id may be any network's: only some uses need an external one. */
    externalNetwork: shared('externalNetwork', async (ref: NetworkRef | undefined): Promise<Network | undefined> => {
      const external = { 'router:external': true };
      const [matches, search] = await matching(
        'external network',
        neutron.networks,
        ref ?? {},
        ref?.id ? {} : external,
      );
      const names = async () => namesOf(await neutron.networks.list(external, call));
      if (ref) return exactlyOne(matches, { ...search, names });
      if (matches.length <= 1) return matches[0];
      const found = few(matches.map(({ name }) => JSON.stringify(name)).sort());
      throw new UserError('ReferenceAmbiguous', `there are several external networks ${where}: ${found}; name one`);
    }),
    subnet: shared('subnet', async (ref: SubnetRef, networkId?: string) =>
      exactlyOne(...(await matching('subnet', neutron.subnets, ref, { network_id: networkId }))),
    ),
    subnetsOf: shared('subnetsOf', (networkId: string) => neutron.subnets.list({ network_id: networkId }, call)),
    router: shared('router', async (ref: NetworkRef) =>
      exactlyOne(...(await matching('router', neutron.routers, ref))),
    ),
    /** A filter takes every match, and looks in our own project unless it names another. */
    securityGroups: shared('securityGroups', async (ref: SecurityGroupRef) => {
      const scope = ref.id ? {} : { project_id: projectId };
      const [matches, search] = await matching('security group', neutron.securityGroups, ref, scope);
      const unlisted = async () =>
        (await neutron.securityGroups.list(queryOf(ref), call)).map(({ id }) => ({ id, note: "another project's" }));
      return atLeastOne(matches, ref.id ? search : { ...search, unlisted });
    }),
    extensions: shared('extensions', async () => new Set(await neutron.extensions(call)), CAPABILITY_MS),
  };
}

function queryOf({ id, filter = {} }: SubnetRef): Query {
  const given = (value: string | number | undefined) => (value === '' || value === 0 ? undefined : value);
  const query = {
    id: id && canonicalUuid(id),
    name: filter.name,
    description: filter.description,
    project_id: filter.projectID,
    ip_version: filter.ipVersion,
    gateway_ip: filter.gatewayIP && normalCidr(filter.gatewayIP).replace(/\/\d+$/, ''),
    cidr: filter.cidr && normalCidr(filter.cidr),
    ipv6_address_mode: filter.ipv6AddressMode,
    ipv6_ra_mode: filter.ipv6RAMode,
    tags: filter.tags?.join(),
    'tags-any': filter.tagsAny?.join(),
    'not-tags': filter.notTags?.join(),
    'not-tags-any': filter.notTagsAny?.join(),
  };
  return Object.fromEntries(Object.entries(query).filter(([, value]) => given(value) !== undefined));
}
