import { z } from 'zod';
import type { Call, Routes } from '../call.js';
import { fail } from '../refusal.js';
import { bounds } from './addresses.js';
import { collection, find, standard, type Kind } from './collection.js';
import { groupInput, ruleInput, type Rule, type SecurityGroup } from './model.js';

export const securityGroups: Kind<SecurityGroup> = {
  name: 'security_group',
  title: 'SecurityGroup',
  table: (region) => region.securityGroups,
};

const PROTOCOLS: Record<string, string> = {
  ...{ icmp: '1', igmp: '2', ipip: '4', tcp: '6', udp: '17', dccp: '33', gre: '47', esp: '50', ah: '51' },
  ...{ icmpv6: '58', 'ipv6-icmp': '58', ospf: '89', vrrp: '112', sctp: '132', udplite: '136' },
};
const WITH_PORTS = ['6', '17', '33', '132', '136'];

const rules: Kind<Rule> = { name: 'security_group_rule', title: 'SecurityGroupRule', table: (region) => region.rules };

type Owner = Pick<Call, 'region' | 'projectId'>;

function ruleOf(owner: Owner, input: z.infer<typeof ruleInput>): Rule {
  const anyone = { remote_group_id: null, remote_ip_prefix: null };
  const anything = { protocol: null, port_range_min: null, port_range_max: null };
  return { ...standard(owner), ethertype: 'IPv4', ...anyone, ...anything, ...input };
}

const protocolNumber = ({ protocol }: Rule): string => PROTOCOLS[protocol ?? ''] ?? protocol ?? '';

/** Equal for rules that Neutron takes for duplicates. */
function effect(rule: Rule): string {
  const remote = rule.remote_ip_prefix?.endsWith('/0') ? null : rule.remote_ip_prefix;
  const { direction, ethertype, port_range_min, port_range_max, remote_group_id } = rule;
  return [direction, ethertype, protocolNumber(rule), port_range_min, port_range_max, remote_group_id, remote].join();
}

function checkRule(rule: Rule): void {
  const { protocol, port_range_min: min, port_range_max: max, remote_ip_prefix: prefix } = rule;
  const number = protocolNumber(rule);
  if (protocol !== null && !(/^\d+$/.test(number) && Number(number) < 256)) {
    fail(400, `Security group rule protocol ${protocol} not supported.`, 'SecurityGroupRuleInvalidProtocol');
  }
  if (min !== null || max !== null) {
    if (!protocol) {
      fail(400, 'Must also specify protocol if port range is given.', 'SecurityGroupProtocolRequiredWithPorts');
    }
    if (WITH_PORTS.includes(number) && (!min || !max || min > max)) {
      fail(400, 'For TCP/UDP protocols, port_range_min must be <= port_range_max', 'SecurityGroupInvalidPortRange');
    }
  }
  if (prefix && rule.remote_group_id) {
    fail(400, 'Only one of remote_ip_prefix or remote_group_id may be provided.', 'SecurityGroupMultipleRemoteEntites');
  }
  if (prefix && `IPv${bounds(prefix).version}` !== rule.ethertype) {
    const message = `Conflicting value ethertype ${rule.ethertype} for CIDR ${prefix}`;
    fail(400, message, 'SecurityGroupRuleParameterConflict');
  }
}

function createRule(call: Call, input: z.infer<typeof ruleInput>): Rule {
  const rule = ruleOf(call, input);
  const prefix = rule.remote_ip_prefix;
  if (prefix && !prefix.includes('/')) rule.remote_ip_prefix = `${prefix}/${prefix.includes(':') ? 128 : 32}`;
  // Neutron stores a range of every port as no range.
  if (rule.port_range_min === 1 && rule.port_range_max === 65_535) rule.port_range_min = rule.port_range_max = null;
  checkRule(rule);
  find(call, securityGroups, rule.security_group_id);
  if (rule.remote_group_id) find(call, securityGroups, rule.remote_group_id);
  const twin = call.region.rules
    .by('security_group_id', rule.security_group_id)
    .find((r) => effect(r) === effect(rule));
  if (twin) fail(409, `Security group rule already exists. Rule id is ${twin.id}.`, 'SecurityGroupRuleExists');
  return call.region.rules.add(rule);
}

export function createGroup(owner: Owner, input: z.infer<typeof groupInput>): SecurityGroup {
  const group = owner.region.securityGroups.add({ ...standard(owner), name: '', stateful: true, ...input });
  for (const ethertype of ['IPv4', 'IPv6'] as const) {
    const common = { security_group_id: group.id, ethertype };
    owner.region.rules.add(ruleOf(owner, { ...common, direction: 'egress' }));
    if (group.name !== 'default') continue;
    owner.region.rules.add(ruleOf(owner, { ...common, direction: 'ingress', remote_group_id: group.id }));
  }
  return group;
}

export const groupRoutes: Routes = {
  ...collection(securityGroups, {
    createInput: groupInput,
    updateInput: groupInput,
    create: (call, input) =>
      input.name === 'default'
        ? fail(409, 'Default security group already exists.', 'SecurityGroupDefaultAlreadyExists')
        : createGroup(call, input),
    update: (_call, _group, input) => input,
    remove({ region, admin }, group) {
      if (region.ports.count('security_groups', group.id) > 0) {
        fail(409, `Security Group ${group.id} in use.`, 'SecurityGroupInUse');
      }
      if (group.name === 'default' && !admin) {
        fail(409, 'Insufficient rights for removing default security group.', 'SecurityGroupCannotRemoveDefault');
      }
      for (const index of ['security_group_id', 'remote_group_id']) {
        for (const rule of region.rules.by(index, group.id)) region.rules.remove(rule);
      }
      region.securityGroups.remove(group);
    },
    view: ({ region }, group) => ({ security_group_rules: region.rules.by('security_group_id', group.id) }),
  }),
  ...collection(rules, {
    createInput: ruleInput,
    updateInput: z.strictObject({}),
    create(call, input) {
      const bulk = z.object({ security_group_rules: z.array(z.object({ security_group_id: z.string() })) });
      const siblings = bulk.safeParse(call.body).data?.security_group_rules ?? [];
      if (siblings.some((other) => other.security_group_id !== input.security_group_id)) {
        const message = 'Only allowed to update rules for one security profile at a time';
        fail(400, message, 'SecurityGroupNotSingleGroupRules');
      }
      return createRule(call, input);
    },
    update: () => ({}),
    remove: ({ region }, rule) => region.rules.remove(rule),
  }),
};
