// Builders of manifests. None names a namespace: `t.apply` adds the test's.

import { secretData } from '#hack/lab/openstack-api.js';

const CORE = 'cluster.x-k8s.io/v1beta2';
export const GROUP = 'infrastructure.cluster.x-k8s.io';

export const IMAGE = process.env.TEST_IMAGE || 'ubuntu-24.04';
export const FLAVOR = process.env.TEST_FLAVOR || 'm1.small';
export const BOOTSTRAP_DATA = '#cloud-config\nruncmd: [true]\n';

/** Names the Secret that every world has. */
export const identityRef = { name: 'credentials', cloudName: 'openstack' };

export const named = (name) => ({ filter: { name } });

export function infrastructure(kind, name, spec, metadata = {}) {
  const version = ['OpenStackFloatingIPPool', 'OpenStackClusterIdentity'].includes(kind) ? 'v1alpha1' : 'v1beta2';
  return { apiVersion: `${GROUP}/${version}`, kind, metadata: { name, ...metadata }, spec };
}

export function secret(name, stringData) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

/** The Secret for an account, such as `t.api.account`, with `auth` laid over its own. */
export function credentials({ entry, cacert }, { name = identityRef.name, auth } = {}) {
  return secret(name, secretData({ entry: { ...entry, auth: { ...entry.auth, ...auth } }, cacert }));
}

/** A managed network and managed groups, unless `spec` says otherwise (`undefined` removes a field). */
export function clusterSpec(spec = {}) {
  return { identityRef, managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {}, ...spec };
}

export function machineSpec(spec = {}) {
  return { image: named(IMAGE), flavor: named(FLAVOR), ...spec };
}

/** An OpenStackCluster and its Cluster, both called `name`. */
export function cluster(spec, { name = 'demo', labels, annotations } = {}) {
  const infrastructureRef = { apiGroup: GROUP, kind: 'OpenStackCluster', name };
  return [
    infrastructure('OpenStackCluster', name, clusterSpec(spec), { annotations }),
    { apiVersion: CORE, kind: 'Cluster', metadata: { name, labels }, spec: { infrastructureRef } },
  ];
}

function coreMachineSpec(kind, name, { cluster = 'demo', zone, bootstrap = 'bootstrap' }) {
  return {
    clusterName: cluster,
    failureDomain: zone,
    bootstrap: { dataSecretName: bootstrap },
    infrastructureRef: { apiGroup: GROUP, kind, name },
  };
}

/** An OpenStackMachine and its Machine, both called `name`. Options: cluster, controlPlane, zone, bootstrap, labels. */
export function machine(name, spec, options = {}) {
  const labels = { ...options.labels, ...(options.controlPlane && { 'cluster.x-k8s.io/control-plane': '' }) };
  return [
    infrastructure('OpenStackMachine', name, machineSpec(spec), { labels: options.labels }),
    {
      apiVersion: CORE,
      kind: 'Machine',
      metadata: { name, labels },
      spec: coreMachineSpec('OpenStackMachine', name, options),
    },
  ];
}

export function machineTemplate(name, spec) {
  return infrastructure('OpenStackMachineTemplate', name, { template: { spec: machineSpec(spec) } });
}

/** An OpenStackMachineTemplate and its MachineDeployment, both called `name`. Options: cluster, zone, bootstrap. */
export function deployment(name, replicas, spec, options = {}) {
  const template = { spec: coreMachineSpec('OpenStackMachineTemplate', name, options) };
  return [
    machineTemplate(name, spec),
    {
      apiVersion: CORE,
      kind: 'MachineDeployment',
      metadata: { name },
      spec: { clusterName: template.spec.clusterName, replicas, selector: {}, template },
    },
  ];
}
