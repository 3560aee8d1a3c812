import type { ClusterSpec } from '../../api/index.js';

export type Labels = Record<string, string>;

/** What should be written on a resource. Each service takes the parts that it has room for. */
export interface DesiredTags {
  labels: Labels;
  /** From `spec.tags`. */
  tags: readonly string[];
  /** From `spec.serverMetadata`. */
  metadata?: readonly { key: string; value: string }[];
}

const BOOKKEEPING = /^([^/]+\.)?cluster\.x-k8s\.io\//;

/** The labels that reach the cloud. The Cluster's win over the OpenStackCluster's. */
export function selectLabels(
  ofCluster: Labels | undefined,
  ofOpenStackCluster: Labels | undefined,
  propagation: ClusterSpec['labelPropagation'],
): Labels {
  if (propagation?.enabled === false) return {};
  const { include = [], exclude = [] } = propagation ?? {};
  const selected = (key: string) =>
    !BOOKKEEPING.test(key) &&
    (include.length === 0 || include.some((pattern) => matches(pattern, key))) &&
    !exclude.some((pattern) => matches(pattern, key));
  return Object.fromEntries(Object.entries({ ...ofOpenStackCluster, ...ofCluster }).filter(([key]) => selected(key)));
}

/** `*` matches any run of characters. Not a regular expression, so that no pattern can take long. */
function matches(pattern: string, key: string): boolean {
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop();
  if (tail === undefined) return key === head;
  if (!key.startsWith(head)) return false;
  let position = head.length;
  for (const part of parts) {
    const found = key.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return key.length - tail.length >= position && key.endsWith(tail);
}
