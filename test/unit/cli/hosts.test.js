import { expect } from 'chai';
import { drawPlacement } from '#cli/hosts/draw.js';
import { isAtRisk, placementOf } from '#cli/hosts/placement.js';

const machine = (name, hostID, more) => ({
  name,
  cluster: 'a',
  controlPlane: false,
  zone: 'az1',
  state: 'ACTIVE',
  health: 'running',
  hostID,
  ...more,
});

describe('the picture of hosts', () => {
  it('gives each cluster and deployment its own loss, and puts machines without a host last', () => {
    const placement = placementOf([
      machine('new', undefined, { deployment: 'md', state: 'BUILD', health: 'new' }),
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

  const draw = (placement) => drawPlacement({ colour: false, columns: 200 }, placement, String);
  const stopped = { state: 'SHUTOFF', health: 'down' };

  it('does not count on a worker that is down, or miss it', () => {
    const { hosts } = placementOf([machine('w0', 'h1'), machine('w1', 'h2', stopped)]);
    expect(hosts.map(({ losses }) => losses)).to.eql([
      [{ cluster: 'a', severity: 'outage', message: '1 of 2 workers; 1 is down already' }],
      [],
    ]);
  });

  it('says that the quorum is lost, even when no machine has a host', () => {
    const shelved = { controlPlane: true, state: 'SHELVED_OFFLOADED', health: 'down' };
    const placement = placementOf(['x', 'y', 'z'].map((name) => machine(name, undefined, shelved)));
    expect(draw(placement).at(-1)).to.match(
      /^a has lost its quorum: it needs 2 of its 3 .* x is SHELVED_OFFLOADED.*; start their servers/,
    );
    expect(placement.controlPlanes.map(isAtRisk)).to.eql([true]);
  });

  it('reports a small control plane that is down, which is still no reason to fail', () => {
    const placement = placementOf([machine('cp', 'h1', { controlPlane: true, ...stopped })]);
    expect(draw(placement).at(-1)).to.include('cp is SHUTOFF');
    expect(placement.controlPlanes.map(isAtRisk)).to.eql([false]);
  });
});
