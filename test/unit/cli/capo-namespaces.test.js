import { expect } from 'chai';
import { Command } from 'commander';
import { capoNamespacesOption } from '#cli/shared/capo-namespaces.js';
import { classifySigns } from '#controllers/takeover/signs.js';

const deployment = (namespace) => ({ kind: 'Deployment', metadata: { name: 'capo', namespace } });
const webhooks = { kind: 'MutatingWebhookConfiguration', metadata: { name: 'capo' } };

function counted(objects, ...args) {
  const { capoNamespaces } = new Command().addOption(capoNamespacesOption()).parse(args, { from: 'user' }).opts();
  return classifySigns(objects, capoNamespaces, 0).counted;
}

describe('--capo-namespaces', () => {
  it("is CAPO's usual namespace by default", () => {
    expect(counted([deployment('capo-system'), deployment('team')])).to.eql([deployment('capo-system')]);
  });

  it('may be empty where a tenant owns that name, and what is cluster-scoped still counts', () => {
    expect(counted([deployment('capo-system'), webhooks], '--capo-namespaces=')).to.eql([webhooks]);
  });

  it("is not needed for the namespace of CAPO's ServiceAccount, whose binding alone stops nothing", () => {
    const subjects = [{ kind: 'ServiceAccount', name: 'capo-manager', namespace: 'infra' }];
    const binding = { kind: 'ClusterRoleBinding', metadata: { name: 'capo' }, subjects };
    expect(counted([binding, deployment('infra'), deployment('team')])).to.eql([deployment('infra')]);
    expect(counted([binding])).to.eql([]);
  });
});
