import { expect } from 'chai';
import { cluster, machine } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { FROM_POOL, INTERNAL_API, MACHINE, pool } from '../scenarios/steps.js';

const LABEL = 'cluster.x-k8s.io/watch-filter';
const POOL = 'OpenStackFloatingIPPool';
const labelled = (value, objects) =>
  objects.map((object) => ({ ...object, metadata: { ...object.metadata, labels: { [LABEL]: value } } }));

scenario(
  'with --watch-filter, one instance takes a pool that has no label and serves the machines of both',
  { manager: { args: ['--watch-filter=red'] } },
  async (t) => {
    await t.startManager({ args: ['--watch-filter=blue'] });
    await t.apply(pool(), labelled('green', [{ ...pool(), metadata: { name: 'theirs' } }]));
    for (const name of ['red', 'blue'])
      await t.apply(
        labelled(name, [...cluster(INTERNAL_API, { name }), ...machine(name, FROM_POOL, { cluster: name })]),
      );

    for (const name of ['red', 'blue']) await t.provisioned(MACHINE, name);
    await t.eventually(async () => {
      const ports = (await t.owned('floatingIPs')).map(({ port_id }) => port_id);
      expect(ports).to.have.members(
        await Promise.all(['red-0', 'blue-0'].map(async (name) => (await t.one('ports', { name })).id)),
      );
    });
    expect((await t.get(POOL, 'pool')).metadata.labels[LABEL]).to.be.oneOf(['red', 'blue']);
    const theirs = await t.get(POOL, 'theirs');
    expect([theirs.metadata.labels[LABEL], theirs.status]).to.eql(['green', undefined]);
  },
);
