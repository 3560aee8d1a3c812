import type { Server } from './nova/model.js';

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
  /** How long after a host dies Nova counts it as down. */
  serviceDownMs: number;
  tokenMs: number;
  /** Nova's highest microversion: 93 for 2.93. */
  maxMicroversion: number;
  /** Cinder's: 70 for 3.70. */
  volumeMicroversion: number;
  /** Octavia's: 26 for 2.26. */
  loadBalancerVersion: number;
  /** The role `manager` may start a live migration to a host of Nova's choice. */
  managersMayMigrate: boolean;
  /** The most rows in one page of a list. */
  pageSize: number;
  /** Deleted servers stay, as SOFT_DELETED, until they are deleted by force. */
  softDelete: boolean;
  /** Left out of the catalogue: `volume`, `load-balancer` and so on. */
  absentServices: string[];
  /** Cinder's type in the catalogue. The address of `volumev3` ends in the project's id. */
  volumeServiceType: 'block-storage' | 'volumev3';
  /** Neutron extensions, by alias. */
  absentExtensions: string[];
  neutronTagLength: number;
  /** Neutron tells `Env` from `env` in tags, and stores any character in them. */
  exactNeutronTags: boolean;
  /** Neutron rules such as `delete_floatingip` or `create_port:mac_address`, or `load-balancer` for all of Octavia. */
  deniedPolicies: string[];
  /** What only a network's owner may set on a port. */
  networkOwnerAttributes: string[];
  /** Each network has OVN's `network:distributed` port, which takes an address of every subnet with DHCP. */
  metadataPorts: boolean;
  /** Only an administrator may delete a port whose owner begins with `compute:`. */
  protectsServerPorts: boolean;
  /** A subnet that a router already has is refused for overlapping itself, and not for being there. */
  repeatedInterfaceOverlaps: boolean;
  /** Every port has a resource request, as under a QoS policy with a minimum bandwidth. */
  portResourceRequests: boolean;
  /** The scheme and host that paging links and version documents name, if not the true ones. */
  linkOrigin: string | undefined;
  /** The subnet of the external network `public`. Read once, at the start. */
  externalCidr: string;
  volumeZones: string[];
  /** A volume in a zone that Cinder does not have goes to the first one. */
  volumeZoneFallback: boolean;
  volumeTypes: string[];
  /** The role that Octavia asks for. */
  loadBalancerRole: string;
  /** The first is the default. */
  loadBalancerProviders: string[];
  loadBalancerFlavors: string[];
  /** The provider that a flavor implies, by the flavor's name. */
  loadBalancerFlavorProviders: Record<string, string>;
  loadBalancerZones: string[];
  /** The parts made in one call with their load balancer stay PENDING_CREATE until each is updated. */
  wholeCreateSticks: boolean;
  /** The OVN provider leaves a VIP's port without an owner or a device. */
  oldOvnVipPorts: boolean;
  /** What Octavia answers when a VIP's address is taken. */
  takenVipStatus: 409 | 500;
  /** The OVN provider never removes the port that it checks health from. */
  monitorPortStays: boolean;
  /** A server that is deleted in BUILD, before it has a host, leaves its volumes reserved. */
  earlyDeleteKeepsReservations: boolean;
  /** A deleted server leaves its volumes attached, as when Cinder is down at that moment. */
  failDetach: boolean;
  /** Returns Nova's fault text for a server whose build is to fail. */
  failBuild: (server: Server) => string | undefined;
  /** Returns what a server has written to its console, or undefined if it has none. */
  consoleOf: (server: Server) => string | undefined;
  /** New volumes end in `error`. */
  failVolumes: boolean;
  /** New load balancers end in ERROR. */
  failLoadBalancers: boolean;
}

const NOT_ON_THE_LAB = ['uplink-status-propagation', 'port-trusted-vif'];

/** Those of the OpenStack lab, but quicker, and with some volume types and load balancer options to choose from. */
function currentSettings(): Settings {
  return {
    latencyMs: 0,
    buildMs: 200,
    deleteMs: 50,
    migrateMs: 100,
    volumeMs: 50,
    loadBalancerMs: 100,
    memberMs: 0,
    serviceDownMs: 60_000,
    tokenMs: 3_600_000,
    maxMicroversion: 104,
    volumeMicroversion: 71,
    loadBalancerVersion: 30,
    managersMayMigrate: true,
    pageSize: 1000,
    softDelete: false,
    absentServices: [],
    volumeServiceType: 'block-storage',
    absentExtensions: [...NOT_ON_THE_LAB],
    neutronTagLength: 255,
    exactNeutronTags: true,
    deniedPolicies: [
      'create_port:binding:host_id',
      'create_port:binding:profile',
      'create_port:trusted',
      'create_floatingip:floating_ip_address',
      'create_router:external_gateway_info:external_fixed_ips',
      'update_router:external_gateway_info:external_fixed_ips',
    ],
    networkOwnerAttributes: ['allowed_address_pairs', 'fixed_ips:ip_address', 'mac_address', 'port_security_enabled'],
    metadataPorts: true,
    protectsServerPorts: true,
    repeatedInterfaceOverlaps: true,
    portResourceRequests: false,
    linkOrigin: undefined,
    externalCidr: '127.100.0.0/20',
    volumeZones: ['az1', 'az2', 'az3'],
    volumeZoneFallback: false,
    volumeTypes: ['__DEFAULT__', 'fast'],
    loadBalancerRole: 'member',
    loadBalancerProviders: ['amphora', 'octavia', 'ovn'],
    loadBalancerFlavors: ['small', 'large'],
    loadBalancerFlavorProviders: {},
    loadBalancerZones: ['az1', 'az2', 'az3'],
    wholeCreateSticks: false,
    oldOvnVipPorts: false,
    takenVipStatus: 409,
    monitorPortStays: false,
    earlyDeleteKeepsReservations: false,
    failDetach: false,
    failBuild: () => undefined,
    consoleOf: () => 'FAKE CONSOLE OUTPUT\nANOTHER\nLAST LINE',
    failVolumes: false,
    failLoadBalancers: false,
  };
}

/** Where Zed, as Debian 12 packages it and without OVN, differs. */
function zedSettings(): Partial<Settings> {
  return {
    maxMicroversion: 93,
    volumeMicroversion: 70,
    loadBalancerVersion: 26,
    managersMayMigrate: false,
    volumeServiceType: 'volumev3',
    absentExtensions: [...NOT_ON_THE_LAB, 'quota-check-limit-default', 'subnet-external-network'],
    exactNeutronTags: false,
    metadataPorts: false,
    protectsServerPorts: false,
    repeatedInterfaceOverlaps: false,
    loadBalancerRole: 'load-balancer_member',
    loadBalancerProviders: ['amphora', 'octavia'],
    wholeCreateSticks: true,
    oldOvnVipPorts: true,
    takenVipStatus: 500,
    earlyDeleteKeepsReservations: true,
  };
}

export type Release = '2026.2' | 'zed';

export function defaultSettings(release: Release = '2026.2'): Settings {
  return { ...currentSettings(), ...(release === 'zed' && zedSettings()) };
}
