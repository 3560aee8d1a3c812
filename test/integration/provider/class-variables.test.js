import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '#hack/lab/paths.js';
import { documented } from '../../support/docs.js';
import { machinesIn } from '../../support/inspect.js';
import { FLAVOR, identityRef, IMAGE, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addRouter, addSubnet, grantRole } from '../../support/seed.js';
import { findingsOf } from '../cli/check-cases.js';

const specOf = (page) => documented(page).OpenStackCluster.spec;

scenario("our ClusterClass's variables for day two pass the check, and reach what Cluster API makes", async (t) => {
  const network = await addNetwork(t.api, 'nodes-az1', '10.8.1.0/24');
  await addRouter(
    t.api,
    'nodes',
    network.subnet,
    await addSubnet(t.api, network, '10.8.2.0/24', { name: 'nodes-az2' }),
  );
  await grantRole(t.admin, t.api, 'manager');
  const ofCluster = {
    labelPropagation: { fromMachines: true, exclude: ['secret'] },
    managedSecurityGroups: specOf('security-groups').managedSecurityGroups,
    failureDomainSubnets: specOf('zone-subnets').failureDomainSubnets,
    controlPlaneLiveMigration: true,
  };
  const managedLoadBalancer = {
    ...specOf('api-rollouts').apiServer.managedLoadBalancer,
    allowedCIDRs: ['192.0.2.0/24'],
  };
  const fallbacks = { controlPlaneFallbackFlavors: [named('m1.medium')], workerFallbackFlavors: [named(FLAVOR)] };
  const required = { identityRef, imageName: IMAGE, controlPlaneFlavor: FLAVOR, workerFlavor: 'm1.medium' };
  const topology = {
    classRef: { name: 'openstack-ts' },
    version: 'v1.34.3',
    controlPlane: { replicas: 1 },
    workers: { machineDeployments: [{ name: 'md', class: 'worker', replicas: 0 }] },
    variables: Object.entries({ ...required, ...ofCluster, managedLoadBalancer, ...fallbacks }).map(
      ([name, value]) => ({ name, value }),
    ),
  };
  const ofClass = parseAllDocuments(readFileSync(join(ROOT, 'config/templates/clusterclass.yaml'), 'utf8'));
  const objects = [
    ...ofClass.map((document) => document.toJS()).reverse(),
    { apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Cluster', metadata: { name: 'demo' }, spec: { topology } },
  ];
  expect(await findingsOf(t, objects)).to.eql([]);

  await t.apply(objects);
  await machinesIn(t, 'Provisioned', 1);
  const [{ spec }] = await t.list('OpenStackCluster');
  expect(spec).to.containSubset({ ...ofCluster, apiServer: { managedLoadBalancer } });
  expect(spec).not.to.have.property('managedSubnets');
  const templates = await t.list('OpenStackMachineTemplate', 'topology.cluster.x-k8s.io/owned');
  expect(templates.map(({ spec }) => spec.template.spec.fallbackFlavors)).to.have.deep.members(
    Object.values(fallbacks),
  );
});
