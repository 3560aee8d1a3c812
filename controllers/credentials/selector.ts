import type { IdentitySpec } from '../../api/index.js';

/** No selector selects everything. An operator that Kubernetes does not have selects nothing. */
export function selects(selector: IdentitySpec['namespaceSelector'], labels: Record<string, string> = {}): boolean {
  const valueOf = (key: string) => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const { matchLabels = {}, matchExpressions = [] } = selector ?? {};
  return (
    Object.entries(matchLabels).every(([key, value]) => valueOf(key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = valueOf(key);
      const listed = value !== undefined && values.includes(value);
      if (operator === 'In' || operator === 'NotIn') return listed === (operator === 'In');
      return operator === (value === undefined ? 'DoesNotExist' : 'Exists');
    })
  );
}
