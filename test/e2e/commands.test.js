import { expect } from 'chai';
import { parse } from 'yaml';
import { abandon, capoTsIn, yamlOf } from '../support/command.js';
import { cluster, deployment, FLAVOR, machine, named } from '../support/manifests.js';
import { story } from '../support/scenario.js';

const SPEC = {
  managedSecurityGroups: undefined,
  enableExternalNetwork: false,
  apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' },
};

story('the operator commands on a real cloud', (step) => {
  let server;

  step('secret makes the credentials that a cluster then runs on', async (t) => {
    const { stdout, stderr } = await capoTsIn(t, ['secret', 'openstack', '--name', 'made']);
    expect(stderr).to.include('Logged in to project');
    await t.apply(parse(stdout));
    await t.cluster({ ...SPEC, identityRef: { name: 'made', cloudName: 'openstack' } });
    await t.machine('one');
    server = await t.server('one');
  });

  step('check names a misspelt flavor, a missing network and too many replicas', async (t) => {
    const input = yamlOf(
      cluster({ apiServer: { managedLoadBalancer: {} } }),
      machine('one', { flavor: named(`${FLAVOR}x`), ports: [{ network: named('absent') }] }),
      deployment('workers', 100_000, { rootVolume: { sizeGiB: 1 } }),
    );
    const { code, stdout } = await capoTsIn(t, ['check', '-f', '-', '--os-cloud', 'openstack'], { input });
    expect(stdout)
      .to.include(`did you mean "${FLAVOR}"`)
      .and.include('network "absent" not found')
      .and.not.include('warning:');
    expect(stdout).to.match(/quota of instances .*: 100001 needed, 1 more for a rollout, 1 there already/);
    expect(code).to.equal(1);
  });

  step('hosts and describe show the server', async (t) => {
    expect((await capoTsIn(t, ['hosts'])).stdout).to.match(
      new RegExp(`${server.hostId.slice(0, 12)} +one +worker +ACTIVE`),
    );
    const { code, stdout, stderr } = await capoTsIn(t, ['describe', 'demo']);
    expect(stdout).to.match(new RegExp(`server +one +ACTIVE +${server.id}`));
    // No kubelet runs, so the Machine's lack of a Node is all that is wrong.
    expect(stdout, stderr).to.match(/^Blocking\n {2}Machine\/one: WaitingForNode\n.*\n\nRESOURCE/);
    expect(code).to.equal(1);
  });

  step('orphans finds and deletes what a forced finalizer removal left', async (t) => {
    await abandon(t, 'OpenStackMachine', 'Machine', 'one');
    const { orphans } = JSON.parse((await capoTsIn(t, ['orphans', '-o', 'json'])).stdout);
    // The project may be somebody's own, with other orphans in it.
    const { owner } = orphans.find(({ id }) => id === server.id);
    const left = orphans.filter((orphan) => orphan.owner === owner);
    expect(left.map(({ kind }) => kind)).to.deep.equal(['server', 'port']);
    const { code, stderr } = await capoTsIn(t, ['orphans', '--yes', '--delete', ...left.map(({ id }) => id)]);
    expect(code, stderr).to.equal(0);
    expect([await t.owned('servers', { name: 'one' }), await t.owned('ports', { name: 'one-0' })]).to.deep.equal([
      [],
      [],
    ]);
  });
});
