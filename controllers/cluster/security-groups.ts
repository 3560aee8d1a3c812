import type { Role } from '../../cloud/names.js';
import { diffRules, rulesFor, type RuleInputs } from '../../cloud/security-rules.js';
import type { SecurityGroup } from '../../openstack/neutron.js';
import { apiPortOf, loadBalancerSpec } from '../resources/load-balancer.js';
import { done, type Result } from '../framework/result.js';
import { summaryOf, type ClusterScope } from './scope.js';

export const groupSlot = (role: Role) => `securitygroup.${role}`;

export async function reconcileSecurityGroups(scope: ClusterScope): Promise<Result | undefined> {
  const { context, resources, project, names } = scope;
  const { status } = context;
  const { spec } = context.object;
  if (!spec.managedSecurityGroups) return undefined;

  const roles: Role[] = spec.bastion?.enabled ? ['controlplane', 'worker', 'bastion'] : ['controlplane', 'worker'];
  const groups = new Map<Role, SecurityGroup>();
  for (const role of roles) {
    const body = () => ({ name: names.securityGroup(role), description: 'Cluster API managed group' });
    groups.set(role, await resources.ensure(project.caches.securityGroups, groupSlot(role), { body }));
  }
  const inputs: RuleInputs = {
    groups: spec.managedSecurityGroups,
    ids: Object.fromEntries([...groups].map(([role, { id }]) => [role, id])),
    subnetCidrs: status.network?.subnets?.map(({ cidr }) => cidr) ?? [],
    apiPort: apiPortOf(spec),
    additionalPorts: loadBalancerSpec(spec)?.additionalPorts ?? [],
  };
  for (const [role, group] of groups) await syncRules(scope, group, rulesFor(role, inputs));

  const summary = (role: Role) => {
    const group = groups.get(role);
    return group && summaryOf(group);
  };
  status.controlPlaneSecurityGroup = summary('controlplane');
  status.workerSecurityGroup = summary('worker');
  status.bastionSecurityGroup = summary('bastion');
  return done;
}

/** Additions come first, so that replacing a rule drops no traffic. */
async function syncRules(
  { project, call }: ClusterScope,
  group: SecurityGroup,
  wanted: ReturnType<typeof rulesFor>,
): Promise<void> {
  const { neutron } = project.api;
  const { add, remove } = diffRules(wanted, group.security_group_rules);
  if (add.length + remove.length === 0) return;
  const added =
    add.length > 0
      ? await neutron.createRules(
          add.map((rule) => ({ ...rule, security_group_id: group.id })),
          call,
        )
      : [];
  for (const { id } of remove) await neutron.rules.remove(id, call);
  const kept = group.security_group_rules.filter((rule) => !remove.includes(rule));
  project.caches.securityGroups.amend(group.id, { security_group_rules: [...kept, ...added] });
}
