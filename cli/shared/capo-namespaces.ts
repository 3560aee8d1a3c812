import { Option } from 'commander';
import { parseNamespace } from './flag-values.js';

const DEFAULT_NAMESPACE = 'capo-system';

/** The manager and `takeover` take the same flag, so that they agree on whether CAPO is there. */
export function capoNamespacesOption(): Option {
  return new Option(
    '--capo-namespaces <names>',
    "where a Deployment or Lease of CAPO's counts, besides where its ClusterRoleBinding points; separated by commas",
  )
    .argParser((text) => text.split(',').filter(Boolean).map(parseNamespace))
    .default([DEFAULT_NAMESPACE], DEFAULT_NAMESPACE);
}
