// The content of the Secret that OpenStack's cloud controller (OCCM) reads.
import type { AuthRequest, Named } from '../../openstack/auth.js';
import type { CloudConfig } from '../../openstack/config.js';
import { UserError } from '../user-error.js';
import { formatGcfg, type Sections } from './gcfg.js';

/** Where OCCM's and the Cinder driver's stock manifests mount the Secret. */
const CA_FILE = '/etc/config/ca.crt';

export interface CloudConf {
  clusterName: string;
  config: CloudConfig;
  region: string;
  externalNetworkId: string | undefined;
  /** Without one, OCCM takes a Node's subnet of the Service's address family. */
  subnetId: string | undefined;
  /** Undefined if the cloud has no Octavia. */
  octavia: { provider: string | undefined } | undefined;
  /** The user's, which win. */
  settings: Sections;
}

/** The Secret's keys. */
export function cloudConfigFiles(conf: CloudConf): Record<string, string> {
  const { clusterName, config, settings } = conf;
  const ours = { Global: globalSection(conf), LoadBalancer: loadBalancerSection(conf) };
  return {
    'cloud.conf': formatGcfg(ours, settings),
    'cluster-name': clusterName,
    ...(config.cacert && { 'ca.crt': config.cacert }),
  };
}

/** What the user has set in the section `LoadBalancer`, however it is spelt. */
export function loadBalancerSetting(settings: Sections, name: string): string | undefined {
  return Object.entries(settings)
    .flatMap(([section, values]) => (section.toLowerCase() === 'loadbalancer' ? Object.entries(values) : []))
    .findLast(([key]) => key.toLowerCase() === name)?.[1];
}

function globalSection({ config, region }: CloudConf): Sections[string] {
  const endpointType = config.endpoints.compute.interface;
  return {
    'auth-url': config.identityUrl,
    ...loginSettings(config.auth.request),
    region: region || undefined,
    'os-endpoint-type': endpointType === 'public' ? undefined : endpointType,
    'ca-file': config.cacert && CA_FILE,
    'tls-insecure': config.verify ? undefined : 'true',
  };
}

function loginSettings({ identity: { password, application_credential }, scope }: AuthRequest): Sections[string] {
  const domainSettings = (prefix: string, { domain }: Named = {}) => ({
    [`${prefix}-domain-id`]: domain?.id,
    [`${prefix}-domain-name`]: domain?.name,
  });
  const userSettings = (user: Named = {}) => ({
    'user-id': user.id,
    username: user.name,
    ...domainSettings('user', user),
  });
  if (application_credential) {
    return {
      'application-credential-id': application_credential.id,
      'application-credential-name': application_credential.name,
      'application-credential-secret': application_credential.secret,
      ...userSettings(application_credential.user),
    };
  }
  if (!password) {
    throw new UserError(
      'WorkloadCredentialsUnavailable',
      'the cloud controller cannot log in with a token; give it a password or an application credential',
    );
  }
  return {
    ...userSettings(password.user),
    password: password.user.password,
    'tenant-id': scope?.project?.id,
    'tenant-name': scope?.project?.name,
    ...domainSettings('tenant', scope?.project),
    'trust-id': scope?.['OS-TRUST:trust']?.id,
  };
}

function loadBalancerSection({ octavia, externalNetworkId, subnetId }: CloudConf): Sections[string] {
  // OCCM exits if it is to manage load balancers, and finds no Octavia.
  if (!octavia) return { enabled: 'false' };
  return {
    'floating-network-id': externalNetworkId,
    'internal-lb': externalNetworkId ? undefined : 'true',
    'subnet-id': subnetId,
    'lb-provider': octavia.provider,
    // OVN has no other method. It keeps the client's address, which the managed rule for NodePorts does not admit.
    ...(octavia.provider === 'ovn' && { 'lb-method': 'SOURCE_IP_PORT', 'manage-security-groups': 'true' }),
  };
}
