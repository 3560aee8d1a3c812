import { expect } from 'chai';
import { examples } from '../support/docs.js';
import { scenario } from '../support/scenario.js';

describe('the objects in the docs', () => {
  scenario('are accepted by the API server and the webhook', async (t) => {
    // A kustomization is read by kustomize and is no object.
    const objects = examples.flatMap(({ objects }) => objects).filter(({ kind, metadata }) => kind && metadata?.name);
    expect(objects).not.to.be.empty;
    const items = objects.map((object, index) => ({
      ...object,
      metadata: { ...object.metadata, name: `example-${index}`, namespace: undefined },
    }));
    const output = await t.kubectl(
      ['create', '--dry-run=server', '--validate=strict', '--output=name', '--filename=-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
    expect(output.trim().split('\n')).to.have.length(objects.length);
  });
});
