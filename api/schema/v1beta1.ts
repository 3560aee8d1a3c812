// v1beta1 is v1beta2 with some fields moved or negated. Only those differences are written here.
import { z } from 'zod';
import { apiServer } from './api-server.js';
import * as cluster from './cluster.js';
import * as ofCluster from './cluster-status.js';
import { flag, optional, text, withRules } from './keywords.js';
import * as machine from './machine.js';
import * as ofMachine from './machine-status.js';
import { port } from './port.js';
import { managedSecurityGroups } from './security-groups.js';
import { condition, v1beta1Failure, v1beta1Readiness } from './status.js';

/** A changed schema in the place of an optional field, with that field's description. */
function inPlaceOf<T extends z.ZodType>(field: z.ZodType, schema: T) {
  return optional(schema, field.description ?? '');
}

const disablePortSecurity = flag("True turns off security groups and anti-spoofing. Default: the network's setting.");

export const machineSpec = withRules(
  machine.machineSpec.extend({
    flavor: text("The name of the server's flavor."),
    flavorID: text("The id of the server's flavor. Wins over `flavor`."),
    ports: inPlaceOf(
      machine.machineSpec.shape.ports,
      z.array(port.omit({ enablePortSecurity: true }).extend({ disablePortSecurity })),
    ),
  }),
  {
    cel: 'has(self.flavor) || has(self.flavorID)',
    holds: (self) => self.flavor !== undefined || self.flavorID !== undefined,
    message: 'flavor or flavorID is needed',
  },
);

const fields = cluster.clusterFields.shape;

export const clusterSpec = withRules(
  cluster.clusterFields
    .omit({ apiServer: true, enableExternalNetwork: true, managedNetwork: true, managedRouter: true })
    .extend({
      apiServerPort: apiServer.shape.port,
      apiServerFloatingIP: apiServer.shape.floatingIP,
      apiServerFixedIP: apiServer.shape.fixedIP,
      apiServerLoadBalancer: apiServer.shape.managedLoadBalancer,
      apiServerManagedVIP: apiServer.shape.managedVIP,
      disableAPIServerFloatingIP: flag('True keeps the API on the internal network, with no floating IP.'),
      disableExternalNetwork: flag(
        "True uses no external network, and so no floating IPs; the API's must be turned off too.",
      ),
      networkMTU: cluster.managedNetwork.shape.mtu,
      disablePortSecurity: flag('True turns off security groups and anti-spoofing on the managed network.'),
      externalRouterIPs: cluster.managedRouter.shape.externalIPs,
      managedSecurityGroups: inPlaceOf(
        fields.managedSecurityGroups,
        managedSecurityGroups
          .omit({ clusterNodesSecurityGroupRules: true })
          .extend({ allNodesSecurityGroupRules: managedSecurityGroups.shape.clusterNodesSecurityGroupRules }),
      ),
      bastion: cluster.bastionOf(machineSpec),
    }),
  {
    cel: '!has(self.disableExternalNetwork) || !self.disableExternalNetwork || has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP',
    holds: (self) => !self.disableExternalNetwork || self.disableAPIServerFloatingIP === true,
    message: 'disableAPIServerFloatingIP must be true when disableExternalNetwork is true',
  },
  {
    cel: '!has(self.disableExternalNetwork) || !self.disableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)',
    holds: (self) => !self.disableExternalNetwork || self.bastion?.floatingIP === undefined,
    message: 'bastion.floatingIP is not allowed when disableExternalNetwork is true',
  },
  {
    cel: '!(has(self.apiServerManagedVIP) && self.apiServerManagedVIP.enabled && has(self.apiServerLoadBalancer) && self.apiServerLoadBalancer.enabled)',
    holds: (self) => !(self.apiServerManagedVIP?.enabled && self.apiServerLoadBalancer?.enabled),
    message: 'apiServerManagedVIP and apiServerLoadBalancer cannot both be enabled',
  },
);

const conditions = inPlaceOf(
  ofMachine.machineStatus.shape.conditions,
  z.array(
    condition.extend({
      reason: inPlaceOf(condition.shape.reason, condition.shape.reason.unwrap()),
      message: inPlaceOf(condition.shape.message, condition.shape.message.unwrap().min(1)),
      severity: text('Deprecated, and never set by this provider.'),
    }),
  ),
);

const resolved = ofMachine.resolvedOf(
  ofMachine.resolvedPort.omit({ enablePortSecurity: true }).extend({ disablePortSecurity }),
);

export const machineStatus = ofMachine.machineStatus
  .omit({ deprecated: true })
  .extend({ ...v1beta1Readiness, ...v1beta1Failure, conditions, resolved });

export const machineTemplateStatus = ofMachine.machineTemplateStatus.omit({ deprecated: true }).extend({ conditions });

const status = ofCluster.clusterStatus.shape;

export const clusterStatus = ofCluster.clusterStatus
  .omit({ deprecated: true, apiServerManagedLoadBalancer: true })
  .extend({
    ...v1beta1Failure,
    ready: z.boolean().default(false).describe('Deprecated: read `initialization.provisioned`.'),
    conditions,
    apiServerLoadBalancer: status.apiServerManagedLoadBalancer,
    failureDomains: inPlaceOf(
      status.failureDomains,
      z.record(z.string(), ofCluster.failureDomain.omit({ name: true })),
    ),
    bastion: inPlaceOf(status.bastion, ofCluster.bastionStatus.extend({ resolved })),
  });
