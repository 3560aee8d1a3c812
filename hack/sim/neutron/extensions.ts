import type { Region } from '../region.js';

/** Each extension's alias, and the attributes that exist only with it. */
const ATTRIBUTES: Record<string, string[]> = {
  'allowed-address-pairs': ['allowed_address_pairs'],
  binding: ['binding:host_id', 'binding:profile', 'binding:vnic_type'],
  'dns-integration': ['dns_name', 'dns_domain'],
  'external-net': [],
  extra_dhcp_opt: ['extra_dhcp_opts'],
  extraroute: [],
  'extraroute-atomic': [],
  'filter-validation': [],
  'net-mtu': [],
  'net-mtu-writable': [],
  pagination: [],
  'port-security': ['port_security_enabled'],
  'port-trusted-vif': ['trusted'],
  'quota-check-limit-default': [],
  quota_details: [],
  quotas: [],
  router: [],
  'security-group': [],
  'standard-attr-description': [],
  'standard-attr-revisions': [],
  'standard-attr-tag': ['tags'],
  'standard-attr-timestamp': [],
  'subnet-external-network': [],
  trunk: [],
  'trunk-details': ['trunk_details'],
  'uplink-status-propagation': ['propagate_uplink_status'],
};

export const hasExtension = ({ settings }: Region, alias: string): boolean =>
  !settings.absentExtensions.includes(alias);

export function extensions(region: Region): string[] {
  return Object.keys(ATTRIBUTES).filter((alias) => hasExtension(region, alias));
}

export function absentAttributes({ settings }: Region): string[] {
  return settings.absentExtensions.flatMap((alias) => ATTRIBUTES[alias] ?? []);
}
