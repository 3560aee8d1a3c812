import { tagPrefixOf } from './encode.js';
import type { DesiredTags } from './select.js';

/**
 * Lays a machine's labels over its cluster's, so that each key has one value. A tag from a spec that reads `key=value`
 * counts as a value for that key: it wins over a label of the same object, and the machine wins over the cluster.
 */
export function withMachineLabels(ofCluster: DesiredTags, ofMachine: DesiredTags): DesiredTags {
  const keys = Object.keys({ ...ofCluster.labels, ...ofMachine.labels });
  const valueIn = ({ tags, labels }: DesiredTags, key: string) => {
    const prefix = tagPrefixOf(key);
    const ofTag = tags.find((tag) => tag.startsWith(prefix))?.slice(prefix.length);
    return ofTag ?? (Object.hasOwn(labels, key) ? labels[key] : undefined);
  };
  return {
    labels: Object.fromEntries(keys.map((key) => [key, valueIn(ofMachine, key) ?? valueIn(ofCluster, key) ?? ''])),
    tags: ofCluster.tags.filter((tag) => !keys.some((key) => tag.startsWith(tagPrefixOf(key)))),
  };
}
