import type { Server } from './nova/server.js';

/** How the cloud behaves. Each is an option of `startCloud`, and can be changed while it runs. */
export interface Settings {
  /** Added to every request. */
  latencyMs: number;
  buildMs: number;
  deleteMs: number;
  migrateMs: number;
  /** To create or delete a volume. */
  volumeMs: number;
  /** How long a load balancer stays PENDING after each change. */
  loadBalancerMs: number;
  /** How much longer than its load balancer a new member stays PENDING_CREATE. */
  memberMs: number;
  tokenMs: number;
  /** Nova's highest microversion: 93 for 2.93. */
  maxMicroversion: number;
  /** Octavia's: 26 for 2.26. */
  loadBalancerVersion: number;
  /** The most rows in one page of a list. */
  pageSize: number;
  /** Deleted servers stay, as SOFT_DELETED, until they are deleted by force. */
  softDelete: boolean;
  /** Left out of the catalogue: `volume`, `load-balancer` and so on. */
  absentServices: string[];
  /** Neutron extensions, by alias. */
  absentExtensions: string[];
  neutronTagLength: number;
  /** Neutron rules such as `delete_floatingip` or `create_port:mac_address`, or `load-balancer` for all of Octavia. */
  deniedPolicies: string[];
  /** The scheme and host that paging links and version documents name, if not the true ones. */
  linkOrigin: string | undefined;
  volumeZones: string[];
  volumeTypes: string[];
  /** The first is the default. */
  loadBalancerProviders: string[];
  loadBalancerFlavors: string[];
  loadBalancerZones: string[];
  /** As on the lab, the parts made in one call with their load balancer stay PENDING_CREATE until each is updated. */
  wholeCreateSticks: boolean;
  /** Returns Nova's fault text for a server whose build is to fail. */
  failBuild: (server: Server) => string | undefined;
  /** New volumes end in `error`. */
  failVolumes: boolean;
  /** New load balancers end in ERROR. */
  failLoadBalancers: boolean;
}

/** Those of the OpenStack lab, but quicker, and with some volume types and load balancer options to choose from. */
export function defaultSettings(): Settings {
  return {
    latencyMs: 0,
    buildMs: 200,
    deleteMs: 50,
    migrateMs: 100,
    volumeMs: 50,
    loadBalancerMs: 100,
    memberMs: 0,
    tokenMs: 3_600_000,
    maxMicroversion: 93,
    loadBalancerVersion: 26,
    pageSize: 1000,
    softDelete: false,
    absentServices: [],
    absentExtensions: ['uplink-status-propagation', 'port-trusted-vif'],
    neutronTagLength: 255,
    deniedPolicies: [
      'create_port:binding:host_id',
      'create_port:binding:profile',
      'create_port:trusted',
      'create_floatingip:floating_ip_address',
      'create_router:external_gateway_info:external_fixed_ips',
      'update_router:external_gateway_info:external_fixed_ips',
    ],
    linkOrigin: undefined,
    volumeZones: ['az1', 'az2', 'az3'],
    volumeTypes: ['__DEFAULT__', 'fast'],
    loadBalancerProviders: ['amphora', 'octavia'],
    loadBalancerFlavors: ['small', 'large'],
    loadBalancerZones: ['az1', 'az2', 'az3'],
    wholeCreateSticks: true,
    failBuild: () => undefined,
    failVolumes: false,
    failLoadBalancers: false,
  };
}
