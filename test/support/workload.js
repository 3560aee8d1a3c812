// A workload cluster for the tests of `workloadCloudConfig`. Its API is the test's own API server behind a proxy that
// turns kube-system into the test's namespace, so that every test has a kube-system to itself.

import { expect } from 'chai';
import { signIn } from '#hack/lab/openstack-api.js';
import { startKubeProxy } from '#hack/proxy/kubernetes.js';
import { secret } from './manifests.js';

export const CLOUD_CONFIG = ['OpenStackCluster', 'demo', 'WorkloadCloudConfigReady'];
export const DAEMON_SET = { apiVersion: 'apps/v1', kind: 'DaemonSet' };
export const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };

export const isForKubeSystem = ({ path }) => path.includes('/namespaces/kube-system/');

/** A fault of hack/proxy/faults.ts that passes a request on, for another namespace than kube-system. */
export function intoNamespace(namespace) {
  return (request, { forward }) => {
    request.url = request.url.replace('/kube-system/', `/${namespace}/`);
    request.raw = Buffer.from(String(request.raw).replace('"namespace":"kube-system"', `"namespace":"${namespace}"`));
    return forward();
  };
}

/** Starts the API of a cluster, and gives the manager its kubeconfig. Gives the API's `traffic`. */
export async function startWorkload(t, { cluster = 'demo', prepare } = {}) {
  const { traffic, kubeconfig, stop } = await startKubeProxy({ kubeconfig: t.plane.kubeconfig });
  t.defer(stop);
  traffic.intercept(isForKubeSystem, intoNamespace(t.namespace));
  prepare?.(traffic);
  await t.apply(secret(`${cluster}-kubeconfig`, { value: kubeconfig }));
  return traffic;
}

/** The keys of a Secret, decoded. */
export function filesOf(object) {
  return Object.fromEntries(
    Object.entries(object?.data ?? {}).map(([key, value]) => [key, String(Buffer.from(value, 'base64'))]),
  );
}

/** By section and name. What gcfg has between quotes is JSON too. */
export function parseCloudConf(text = '') {
  const sections = {};
  let section;
  for (const line of text.split('\n').filter(Boolean)) {
    const [, title, name, value] = /^(?:\[(.*)]|([\w-]+)=(.*))$/.exec(line);
    if (title) section = sections[title] = {};
    else section[name] = value.startsWith('"') ? JSON.parse(value) : value;
  }
  return sections;
}

export const cloudConfOf = async (t) => parseCloudConf(filesOf(await t.get('Secret', 'cloud-config'))['cloud.conf']);

/** Logs in with nothing but what the workload cluster has been given. */
export async function signInAsWorkload(t) {
  const files = filesOf(await t.get('Secret', 'cloud-config'));
  const { Global } = parseCloudConf(files['cloud.conf']);
  const names = (key) => key.replace('tenant', 'project').replaceAll('-', '_');
  const auth = Object.fromEntries(Object.entries(Global).map(([key, value]) => [names(key), value]));
  return signIn({ entry: { auth, region_name: Global.region }, cacert: files['ca.crt'] });
}

export const credentialsPath = ({ userId }) => `/users/${userId}/application_credentials`;

/** The application credentials of an API's user that have the manager's mark. */
export async function markedCredentials(api) {
  const all = await api.list('identity', credentialsPath(api), 'application_credentials');
  return all.filter(({ description }) => description?.includes('capo-ts:v1:'));
}

/** Waits until there is one credential, which is not `formerId`, and the workload cluster can log in with it. Gives it. */
export function soleCredential(t, formerId) {
  return t.eventually(async () => {
    const { status } = await t.get('OpenStackCluster', 'demo');
    const credentials = await markedCredentials(t.api);
    const { Global } = await cloudConfOf(t);
    const id = Global?.['application-credential-id'];
    expect(credentials.map((each) => each.id)).to.eql([id]);
    expect(id).to.equal(status.workloadCloudConfig?.applicationCredentialID).and.not.equal(formerId);
    expect(status.conditions.find(({ type }) => type === CLOUD_CONFIG[2])).to.include({ status: 'True' });
    expect((await signInAsWorkload(t)).projectId).to.equal(t.api.projectId);
    return { ...credentials[0], secret: Global['application-credential-secret'] };
  });
}

/** A DaemonSet or a Deployment whose Pods have this volume. Nothing runs them, or writes its status. */
export function podOwner(type, name, volume) {
  const labels = { app: name };
  const spec = { containers: [{ name, image: name }], volumes: [{ name: 'config', ...volume }] };
  return {
    ...type,
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}
