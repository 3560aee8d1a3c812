import { describe } from '../../cloud/blockers.js';
import type { Role } from '../../cloud/names.js';
import { describeRule, diffRules, type Rule } from '../../cloud/security-rules.js';
import { few } from '../../cloud/user-error.js';
import { sortRules, type SecurityGroup } from '../../openstack/neutron.js';
import { done, type Result } from '../framework/result.js';
import { addressesIn, desiredRules, type RuleFacts } from './desired-resources.js';
import { desiredResourcesOf, summaryOf, type ClusterScope } from './scope.js';

export const GROUPS_READY = 'SecurityGroupsReady';
export const groupSlot = (role: Role) => `securitygroup.${role}`;

export async function reconcileSecurityGroups(scope: ClusterScope): Promise<Result | undefined> {
  const { context, resources, project, names, call } = scope;
  const { status } = context;
  const { spec } = context.object;
  const roles = desiredResourcesOf(scope).securityGroups;
  if (roles.length === 0) return undefined;

  const groups = new Map<Role, SecurityGroup>();
  for (const role of roles) {
    const body = () => ({ name: names.securityGroup(role), description: 'Cluster API managed group' });
    groups.set(role, await resources.ensure(project.caches.securityGroups, groupSlot(role), { body }));
  }
  const ids = Object.fromEntries([...groups].map(([role, { id }]) => [role, id]));
  const facts = { ids, ...addressesIn(status), cloudUrls: await project.session.workloadUrls(call) };
  for (const [role, group] of groups)
    await syncRules(scope, group, [...desiredRules(spec, role, facts), ...rulesToKeep(scope, group)], ids);

  const summary = (role: Role) => {
    const group = groups.get(role);
    return group && summaryOf(group);
  };
  status.controlPlaneSecurityGroup = summary('controlplane');
  status.workerSecurityGroup = summary('worker');
  status.bastionSecurityGroup = summary('bastion');
  return done;
}

/** After a move, the status lacks the addresses of the router and the load balancer for a while. They keep their access. */
function rulesToKeep({ context }: ClusterScope, group: SecurityGroup): Rule[] {
  if (context.provisioned || !context.object.spec.managedSecurityGroups?.apiServerAllowedCIDRs?.length) return [];
  return group.security_group_rules.filter((rule) => rule.direction === 'ingress' && rule.remote_ip_prefix);
}

/** Additions come first, so that replacing a rule drops no traffic. */
async function syncRules(
  scope: ClusterScope,
  group: SecurityGroup,
  wanted: Rule[],
  ids: RuleFacts['ids'],
): Promise<void> {
  const { resources, project, call, recordCorrection } = scope;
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
  project.caches.securityGroups.amend(group.id, { security_group_rules: sortRules([...kept, ...added]) });
  if (resources.isNew(group)) return;
  const name = (rule: Rule) => `the rule "${describeRule(rule, ids)}"`;
  const findings = [
    add.length > 0 && `lacked ${few(add.map(name))}, which is added`,
    remove.length > 0 && `had ${few(remove.map(name))}, which the spec does not have and is deleted`,
  ];
  recordCorrection(GROUPS_READY, `${describe('Security group', group)} ${findings.filter(Boolean).join('; it ')}`);
}
