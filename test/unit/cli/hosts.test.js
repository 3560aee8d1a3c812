import { expect } from 'chai';
import { drawPlacement } from '#cli/hosts/draw.js';
import { placementOf } from '#cli/hosts/placement.js';

const machine = (name, hostID, more) => ({
  name,
  cluster: 'a',
  controlPlane: false,
  zone: 'az1',
  state: 'ACTIVE',
  hostID,
  ...more,
});

describe('the picture of hosts', () => {
  it('gives each cluster and deployment its own loss, and puts machines without a host last', () => {
    const placement = placementOf([
      machine('new', undefined, { deployment: 'md', state: 'BUILD' }),
      machine('md-0', 'h1', { deployment: 'md' }),
      machine('md-1', 'h2', { deployment: 'md', zone: 'az2' }),
      machine('cp', 'h1', { cluster: 'b', controlPlane: true }),
    ]);
    expect(drawPlacement({ colour: false, columns: 80 }, placement, String)).to.deep.equal([
      'ZONE  HOST       MACHINE  ROLE           STATE',
      'az1   h1         cp       control plane  ACTIVE',
      '                 md-0     md             ACTIVE',
      '  └ without it, b loses the API: 1 of 1 control plane machine',
      '  └ without it, a loses 1 of 2 workers of md',
      'az2   h2         md-1     md             ACTIVE',
      '  └ without it, a loses 1 of 2 workers of md',
      '      (no host)  new      md             BUILD',
    ]);
    expect(placement.hosts[0].losses.map(({ severity }) => severity)).to.deep.equal(['outage', 'degraded']);
  });
});
