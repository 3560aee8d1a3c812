// These checks run in the webhook and not in CEL. Some cover lists of any length, which exceeds CEL's cost limit.
// Others may fail for an object that CAPO stored, and only the webhook can ignore such existing errors.
import { isIP } from 'node:net';
import type { ClusterSpec, MachineSpec, SecurityGroupRuleSpec } from '../index.js';
import type { Path } from '../json.js';
import { MARK_PREFIX } from '../mark.js';

export interface FieldError {
  path: Path;
  message: string;
}

export function* withPathPrefix(path: Path, problems: Iterable<FieldError>): Iterable<FieldError> {
  for (const problem of problems) yield { ...problem, path: [...path, ...problem.path] };
}

function* each<T>(key: string, items: T[] | undefined, check: (item: T) => Iterable<FieldError>): Iterable<FieldError> {
  for (const [index, item] of (items ?? []).entries()) yield* withPathPrefix([key, index], check(item));
}

// Nova's database ignores case, so `CAPO-TS:owner` would overwrite the mark.
function* reservedPrefixErrors(text: string | undefined, ...path: Path): Iterable<FieldError> {
  if (text?.toLowerCase().includes(MARK_PREFIX)) {
    yield { path, message: `${JSON.stringify(text)} contains "${MARK_PREFIX}", which is reserved for ownership marks` };
  }
}

function* reservedPrefixErrorsOfPair({ key, value }: { key: string; value: string }): Iterable<FieldError> {
  yield* reservedPrefixErrors(key, 'key');
  yield* reservedPrefixErrors(value, 'value');
}

export function* machineProblems(spec: MachineSpec): Iterable<FieldError> {
  yield* each('tags', spec.tags, reservedPrefixErrors);
  yield* each('serverMetadata', spec.serverMetadata, reservedPrefixErrorsOfPair);
  yield* each('ports', spec.ports, function* (port) {
    yield* each('tags', port.tags, reservedPrefixErrors);
    yield* each('valueSpecs', port.valueSpecs, reservedPrefixErrorsOfPair);
    yield* reservedPrefixErrors(port.description, 'description');
    yield* reservedPrefixErrors(port.nameSuffix, 'nameSuffix');
    if (port.enablePortSecurity === false && port.securityGroups?.length) {
      yield { path: ['securityGroups'], message: 'a port without port security cannot have security groups' };
    }
  });
  yield* each('additionalBlockDevices', spec.additionalBlockDevices, function* ({ name }) {
    if (spec.rootVolume && name === 'root') yield { path: ['name'], message: '"root" is taken by the root volume' };
  });
}

export function* machineTemplateProblems(spec: MachineSpec): Iterable<FieldError> {
  yield* machineProblems(spec);
  if (spec.providerID !== undefined) {
    yield { path: ['providerID'], message: 'is not allowed in a template: each machine gets its own' };
  }
}

function* ruleProblems(rule: SecurityGroupRuleSpec): Iterable<FieldError> {
  yield* reservedPrefixErrors(rule.description, 'description');
  const remotes = [rule.remoteGroupID, rule.remoteIPPrefix, rule.remoteManagedGroups];
  if (remotes.filter((remote) => remote?.length).length > 1) {
    yield {
      path: [],
      message: `rule ${JSON.stringify(rule.name)} may have only one of remoteGroupID, remoteIPPrefix and remoteManagedGroups`,
    };
  }
}

function isCidr(cidr: string): boolean {
  const [, address = '', length] = /^(.*)\/(\d{1,3})$/.exec(cidr) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(length) <= (family === 4 ? 32 : 128);
}

function* cidrProblems(cidr: string, ...path: Path): Iterable<FieldError> {
  if (!isCidr(cidr)) yield { path, message: `${JSON.stringify(cidr)} is not a CIDR such as 10.6.0.0/24` };
}

/** A value can be quoted, but a name cannot. */
function* settingsProblems(settings: Record<string, Record<string, string>> = {}): Iterable<FieldError> {
  for (const [section, values] of Object.entries(settings)) {
    if (!/^[a-z][a-z\d-]*( [\w.-]+)?$/i.test(section)) {
      yield { path: [section], message: 'is not a section such as "LoadBalancer" or "LoadBalancerClass internal"' };
    }
    for (const name of Object.keys(values)) {
      const path = [section, name];
      if (!/^[a-z][a-z\d-]*$/i.test(name))
        yield { path, message: 'is not the name of a setting, which has only letters, digits and "-"' };
      else if (/^global( |$)/i.test(section) && !['auth-url', 'os-endpoint-type'].includes(name))
        yield {
          path,
          message: 'follows from the credentials; in Global, only auth-url and os-endpoint-type may be set',
        };
    }
  }
}

export function* clusterProblems(spec: ClusterSpec): Iterable<FieldError> {
  yield* withPathPrefix(['workloadCloudConfig', 'settings'], settingsProblems(spec.workloadCloudConfig?.settings));
  yield* each('tags', spec.tags, reservedPrefixErrors);
  yield* each('managedSubnets', spec.managedSubnets, ({ cidr }) => cidrProblems(cidr, 'cidr'));
  if (spec.managedSubnets?.length && spec.failureDomainSubnets?.length)
    yield {
      path: ['failureDomainSubnets'],
      message: 'names existing subnets, so it cannot be used with managedSubnets',
    };
  for (const key of ['apiServerAllowedCIDRs', 'outboundCIDRs'] as const)
    yield* withPathPrefix(['managedSecurityGroups'], each(key, spec.managedSecurityGroups?.[key], cidrProblems));
  for (const nodes of ['cluster', 'controlPlane', 'worker'] as const) {
    const key = `${nodes}NodesSecurityGroupRules` as const;
    yield* withPathPrefix(['managedSecurityGroups'], each(key, spec.managedSecurityGroups?.[key], ruleProblems));
  }
  if (spec.bastion?.enabled && spec.bastion.spec)
    yield* withPathPrefix(['bastion', 'spec'], machineProblems(spec.bastion.spec));
}

/** A ClusterClass may patch the range, so text that is no address at all is taken for a placeholder. */
export function clusterTemplateProblems(spec: ClusterSpec): Iterable<FieldError> {
  const managedSubnets = spec.managedSubnets?.map((subnet) =>
    isIP(subnet.cidr.split('/', 1).join()) ? subnet : { ...subnet, cidr: '0.0.0.0/0' },
  );
  return clusterProblems({ ...spec, managedSubnets });
}
