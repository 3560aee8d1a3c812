// What the provider does for the programs that run in the workload cluster, such as OpenStack's cloud controller.
import { z } from 'zod';
import { nonEmpty, optional, setOf, stringMap, text, withRules } from './keywords.js';

const credentials = withRules(
  z.strictObject({
    type: z
      .enum(['ApplicationCredential', 'Secret', 'Identity'])
      .default('ApplicationCredential')
      .describe(
        '`ApplicationCredential` creates one for this cluster alone. `Secret` copies those in a Secret of yours. `Identity` copies those of `identityRef`.',
      ),
    name: optional(
      nonEmpty,
      'For `Secret`: a Secret in this namespace with `clouds.yaml` and, for a private CA, `cacert`.',
    ),
    cloudName: optional(nonEmpty, 'For `Secret`: the entry in its `clouds.yaml`.'),
    roles: optional(
      setOf(nonEmpty),
      "For `ApplicationCredential`: the names of its roles. Default: all that the cluster's own credentials have.",
    ),
    rotation: text('For `ApplicationCredential`: any text, such as a date. A new value has the credential replaced.'),
  }),
  {
    cel: "self.type == 'Secret' ? has(self.name) && has(self.cloudName) : !has(self.name) && !has(self.cloudName)",
    holds: (self) => [self.name, self.cloudName].every((each) => (each !== undefined) === (self.type === 'Secret')),
    message: 'name and cloudName are needed when type is Secret, and not allowed otherwise',
  },
  {
    cel: "self.type == 'ApplicationCredential' || !has(self.roles) && !has(self.rotation)",
    holds: (self) => self.type === 'ApplicationCredential' || (self.roles ?? self.rotation) === undefined,
    message: 'roles and rotation are allowed only when type is ApplicationCredential',
  },
);

export const workloadCloudConfig = z.strictObject({
  credentials: optional(credentials, 'What the workload cluster logs in with. Default: an application credential.'),
  settings: optional(
    z.record(z.string(), stringMap),
    'More settings for `cloud.conf`, by section and then by name. They win over ours. In `Global`, only `auth-url` and `os-endpoint-type` may be set.',
  ),
});

const policy = (what: string) => optional(z.enum(['Retain', 'Delete']), `${what} Default: \`Retain\`.`);

export const workloadCleanup = z.strictObject({
  loadBalancers: policy('The load balancers of Services, and their security groups.'),
  floatingIPs: policy('The floating IPs that were allocated for those load balancers.'),
  volumes: policy('The volumes of PersistentVolumes, whatever their reclaim policy, and their snapshots.'),
});

export const workloadCloudConfigStatus = z.strictObject({
  applicationCredentialID: text('The application credential that the workload cluster uses.'),
  userID: text('The user that it belongs to.'),
  rotation: text('The value of `credentials.rotation` that was last carried out.'),
});
