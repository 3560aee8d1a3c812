// Names that the generated components share with those written by hand in config/.
export const NAMESPACE = 'capo-ts-system';
export const SERVICE_ACCOUNT = 'capo-ts-manager';
export const LABELS = { 'cluster.x-k8s.io/provider': 'infrastructure-openstack-ts' };
export const INJECT_CA = { 'cert-manager.io/inject-ca-from': `${NAMESPACE}/capo-ts-serving-cert` };

export function webhookClient(path: string): object {
  return { service: { name: 'capo-ts-webhook-service', namespace: NAMESPACE, path } };
}
