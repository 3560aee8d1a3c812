import { expect } from 'chai';
import fc from 'fast-check';
import { convert } from '#api/conversion/convert.js';
import { kinds } from '#api/kinds.js';
import { V1BETA1, V1BETA2 } from '#api/resources.js';
import { webhooks } from '#api/webhooks.js';
import { servedVersions, valuesOf } from '../../support/arbitrary-objects.js';

const metadata = { name: 'demo' };
const lastTransitionTime = '2026-01-02T03:04:05Z';

/** Conditions are told apart by type, and failure domains by name, in whatever order. */
function tidy(object) {
  const { status } = object;
  if (status?.conditions) status.conditions = [...new Map(status.conditions.map((each) => [each.type, each])).values()];
  if (Array.isArray(status?.failureDomains)) status.failureDomains.sort((a, b) => (a.name < b.name ? -1 : 1));
  return object;
}

describe('conversion', () => {
  for (const { kind, apiVersion, version, schema } of servedVersions.filter(({ version }) => version !== 'v1alpha1')) {
    const other = apiVersion === V1BETA1 ? V1BETA2 : V1BETA1;
    const parts = kinds.find((each) => each.kind === kind).versions;
    const schemasIn = (wanted) => parts.find(({ name }) => wanted.endsWith(name));
    // Only conversion writes `deprecated`, so it is covered by starting from v1beta1.
    const objects = (sparseness) =>
      valuesOf(schema, { defaulted: true, sparseness, without: ['deprecated'] }).map((object) =>
        tidy({ ...structuredClone(object), apiVersion, kind, metadata }),
      );
    const anyObject = fc.oneof(objects(1), objects(4));

    it(`takes any ${kind} from ${version} to the other version and back unchanged`, () => {
      const roundTrip = (object) => void expect(convert(convert(object, other), apiVersion)).to.deep.equal(object);
      fc.assert(fc.property(anyObject, roundTrip), { seed: 5, numRuns: 300 });
    });

    it(`turns a valid ${version} ${kind} into a valid one, so that nothing is pruned or refused`, () => {
      let valid = 0;
      const staysValid = (object) => {
        const converted = convert(object, other);
        for (const part of ['spec', 'status'].filter(
          (part) => schemasIn(apiVersion)[part]?.safeParse(object[part]).success,
        )) {
          expect(schemasIn(other)[part].safeParse(converted[part]).error?.issues).to.equal(undefined);
          valid++;
        }
      };
      fc.assert(fc.property(anyObject, staysValid), { seed: 6, numRuns: 300 });
      expect(valid).to.be.above(30);
    });
  }

  it('reads a cluster as CAPO v0.14 stored it', () => {
    const stored = {
      apiVersion: V1BETA1,
      kind: 'OpenStackCluster',
      metadata,
      spec: {
        apiServerLoadBalancer: { enabled: true },
        disableAPIServerFloatingIP: true,
        disablePortSecurity: false,
        networkMTU: 1400,
        managedSecurityGroups: { allNodesSecurityGroupRules: [{ name: 'bgp', direction: 'ingress' }] },
        bastion: { spec: { flavor: 'small', ports: [{ disablePortSecurity: true }] } },
      },
      status: {
        ready: true,
        initialization: { provisioned: true },
        apiServerLoadBalancer: { id: 'lb', name: 'api', ip: '', internalIP: '10.6.0.9' },
        failureDomains: { b: {}, a: { controlPlane: true } },
        conditions: [{ type: 'Ready', status: 'True', lastTransitionTime }],
      },
    };
    expect(convert(stored, V1BETA2)).to.deep.equal({
      apiVersion: V1BETA2,
      kind: 'OpenStackCluster',
      metadata,
      spec: {
        apiServer: { managedLoadBalancer: { enabled: true }, enableFloatingIP: false },
        managedNetwork: { enablePortSecurity: true, mtu: 1400 },
        managedSecurityGroups: { clusterNodesSecurityGroupRules: [{ name: 'bgp', direction: 'ingress' }] },
        bastion: { spec: { flavor: { filter: { name: 'small' } }, ports: [{ enablePortSecurity: false }] } },
      },
      status: {
        initialization: { provisioned: true },
        apiServerManagedLoadBalancer: stored.status.apiServerLoadBalancer,
        failureDomains: [{ name: 'a', controlPlane: true }, { name: 'b' }],
        conditions: [{ type: 'Ready', status: 'True', reason: 'NoReasonReported', message: '', lastTransitionTime }],
      },
    });
  });

  const withStatus = (status) => ({ apiVersion: V1BETA1, kind: 'OpenStackCluster', metadata, status });

  it('counts a cluster as provisioned when whoever manages it sets only `ready`', () => {
    expect(convert(withStatus({ ready: true }), V1BETA2).status.initialization).to.deep.equal({ provisioned: true });
  });

  it('lets `ready` follow a later write through v1beta2', () => {
    const stored = convert(withStatus({ ready: true, initialization: { provisioned: false } }), V1BETA2);
    delete stored.status.initialization;
    expect(convert(stored, V1BETA1).status).to.deep.equal({ ready: false });
  });

  it('keeps an empty `apiServer`, which v1beta1 cannot spell', () => {
    const object = { apiVersion: V1BETA2, kind: 'OpenStackCluster', metadata, spec: { apiServer: {} } };
    expect(convert(convert(object, V1BETA1), V1BETA2)).to.deep.equal(object);
  });

  it('converts the half-pruned objects that server-side apply sends', () => {
    const object = {
      apiVersion: V1BETA2,
      kind: 'OpenStackMachine',
      spec: { flavor: null, ports: [null] },
      status: null,
    };
    expect(convert(object, V1BETA1)).to.deep.equal({
      ...object,
      apiVersion: V1BETA1,
      metadata: {},
      spec: { ports: [null] },
    });
  });

  it('moves an object that server-side apply has emptied, or the apply would remove it', () => {
    const object = { apiVersion: V1BETA1, kind: 'OpenStackCluster', spec: { apiServerLoadBalancer: null } };
    expect(convert(object, V1BETA2).spec).to.deep.equal({ apiServer: { managedLoadBalancer: null } });
  });

  it('answers a review for an unknown version with a failure that names it', () => {
    const request = { uid: 'u', desiredAPIVersion: 'example.com/v9', objects: [withStatus({})] };
    const { response } = webhooks['/convert']({ request });
    expect(response).to.deep.include({ uid: 'u' });
    expect(response.result.status).to.equal('Failure');
    expect(response.result.message).to.include('example.com/v9');
  });
});
