// `capo-ts check` and Cluster API's own controllers are given the same ClusterClass and Cluster, and have to agree.
import { expect } from 'chai';
import { GROUP, infrastructure } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { expectFindings, findingsOf } from './check-cases.js';

const core = (kind, spec) => ({ apiVersion: 'cluster.x-k8s.io/v1beta2', kind, metadata: { name: 'demo' }, spec });
const string = (fields) => ({ type: 'string', ...fields });
const object = (properties, fields) => ({ type: 'object', properties, ...fields });

const SCHEMAS = {
  identityRef: object({
    name: string(),
    cloudName: string({ default: 'openstack' }),
    type: string({ enum: ['Secret'] }),
  }),
  managedSubnets: {
    type: 'array',
    default: [{}],
    items: object({ cidr: string({ default: '10.6.0.0/24' }), dnsNameservers: { type: 'array', items: string() } }),
  },
  // Neither has a default of its own, so the default of `mtu` must not bring them into being.
  unset: object({ managedNetwork: object({ mtu: { type: 'integer', default: 1 } }) }),
  sized: object(
    { size: { type: 'integer' }, more: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    { required: ['size'] },
  ),
};

function classAndCluster(variables) {
  const target = { apiVersion: `${GROUP}/v1beta2`, kind: 'OpenStackClusterTemplate' };
  const controlPlane = { apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2', kind: 'KubeadmControlPlaneTemplate' };
  const patch = (field, variable = field, fields = {}) => ({
    name: field,
    definitions: [
      {
        selector: { ...target, matchResources: { infrastructureCluster: true } },
        jsonPatches: [{ op: 'add', path: `/spec/template/spec/${field}`, valueFrom: { variable } }],
      },
    ],
    ...fields,
  });
  return [
    infrastructure(target.kind, 'demo', { template: { spec: { identityRef: { name: 'unset', cloudName: 'unset' } } } }),
    {
      ...controlPlane,
      metadata: { name: 'demo' },
      spec: { template: { spec: { kubeadmConfigSpec: { format: 'cloud-config' } } } },
    },
    core('ClusterClass', {
      infrastructure: { templateRef: { ...target, name: 'demo' } },
      controlPlane: { templateRef: { ...controlPlane, name: 'demo' } },
      variables: Object.entries(SCHEMAS).map(([name, openAPIV3Schema]) => ({
        name,
        required: name === 'identityRef',
        schema: { openAPIV3Schema },
      })),
      patches: [
        patch('identityRef'),
        patch('managedSubnets'),
        patch('managedNetwork', 'unset.managedNetwork', { enabledIf: '{{ if .unset }}true{{ end }}' }),
      ],
    }),
    core('Cluster', {
      topology: {
        classRef: { name: 'demo' },
        version: 'v1.33.1',
        variables: Object.entries(variables).map(([name, value]) => ({ name, value })),
      },
    }),
  ];
}

const identityRef = { name: 'credentials' };

describe('capo-ts check and Cluster API', () => {
  /** Cluster API checks a Cluster's variables only once it has read the class's. */
  async function applyClass(t) {
    await t.apply(classAndCluster({}).slice(0, -1));
    await t.condition('ClusterClass', 'demo', 'VariablesReady');
  }

  scenario('fill in the same defaults at every depth', async (t) => {
    const objects = classAndCluster({ identityRef, sized: { size: 1, more: { any: 'thing' } } });
    expect(await findingsOf(t, objects)).to.eql([]);
    await applyClass(t);
    await t.eventually(() => t.apply(objects.at(-1)));
    const { variables } = (await t.get('Cluster', 'demo')).spec.topology;
    expect(Object.fromEntries(variables.map(({ name, value }) => [name, value]))).to.eql({
      identityRef: { name: 'credentials', cloudName: 'openstack' },
      managedSubnets: [{ cidr: '10.6.0.0/24' }],
      sized: { size: 1, more: { any: 'thing' } },
    });
  });

  scenario('refuse the same variables', async (t) => {
    const cases = [
      [
        { identityRef, sizd: { size: 1 } },
        /variables\[1].name: the class has no variable "sizd"; did you mean "sized"\?$/,
        'not defined',
      ],
      [
        { identityRef, sized: {} },
        /variables\[1].value: the class requires the field "size"; add it here$/,
        'size: Required',
      ],
      [
        { identityRef, sized: { size: '1' } },
        /variables\[1].value.size: must be a whole number, without quotes$/,
        'of type integer',
      ],
      [
        { identityRef, sized: { size: 1, mor: {} } },
        /variables\[1].value.mor: unknown field; did you mean "more"\?$/,
        'not specified in the variable schema',
      ],
      [{ identityRef, managedSubnets: {} }, /variables\[1].value: must be a list$/, 'of type array'],
      [
        { identityRef: { ...identityRef, type: 'secret' } },
        /variables\[0].value.type: must be one of "Secret"$/,
        'Unsupported value',
      ],
      [{ sized: { size: 1 } }, /variables: the class requires the variable "identityRef"; add it here$/, 'must be set'],
    ];
    await applyClass(t);
    for (const [variables, finds, answers] of cases) {
      const objects = classAndCluster(variables);
      const errors = (await findingsOf(t, objects, { offline: true })).filter((line) => line.startsWith('error'));
      expect(
        errors.filter((line) => finds.test(line)),
        errors.join('\n'),
      ).to.have.length(1);
      const dryRun = () => t.kubectl(['apply', '--dry-run=server', '-f', '-'], JSON.stringify(objects.at(-1)));
      await t.eventually(async () => expect(await dryRun().catch((error) => error.message)).to.include(answers));
    }
  });

  scenario('name the field that a variable leaves out of a template, and a value that the cloud refuses', async (t) => {
    expectFindings(
      await findingsOf(t, classAndCluster({ identityRef: {} }), { offline: true }),
      /^error spec.topology.variables\[0].value: once patched into OpenStackClusterTemplate\/demo, spec.template.spec.identityRef.name is required$/,
    );
    expectFindings(
      await findingsOf(t, classAndCluster({ identityRef, managedSubnets: [{ dnsNameservers: ['dns'] }] })),
      /^error spec.topology.variables\[1].value: DNS server "dns" is not an IP address/,
    );
  });
});
