import { expect } from 'chai';
import { exactlyOne } from '#cloud/lookup/choice.js';

const FLAVORS = ['m1.small', 'm1.large', 'm1.xlarge'];

const refusal = (wanted, names, matches = []) =>
  exactlyOne(matches, { noun: 'flavor', wanted, where: 'in project demo', names: () => names }).then(
    () => expect.fail('one was chosen'),
    ({ reason, message }) => `${reason}: ${message}`,
  );

describe('a reference', () => {
  it('with one match asks for no other names', async () => {
    const match = { id: '1', name: 'a' };
    expect(await exactlyOne([match], { names: () => expect.fail('asked') })).to.equal(match);
  });

  it('with a typo is answered with the nearest name', async () => {
    expect(await refusal('m1.lage', FLAVORS)).to.equal(
      'ReferenceNotFound: flavor "m1.lage" not found in project demo; did you mean "m1.large"?',
    );
    expect(await refusal({ name: 'M1.SMALL' }, FLAVORS)).to.include('did you mean "m1.small"?');
  });

  it('that is near nothing is answered with a few of the choices', async () => {
    const many = Array.from({ length: 1000 }, (_, index) => `f${index}`);
    expect(await refusal('enormous', many)).to.match(/choose from ("f\d+",? ){5}and 995 more$/);
    expect(await refusal('enormous', [])).to.include('there are none');
  });

  it('whose name is right is told that the rest of the filter is not', async () => {
    expect(await refusal({ name: 'm1.small', tags: ['x'] }, FLAVORS)).to.match(/"tags".*does not fit the rest/);
  });

  it('with several matches names them, in the same order every time', async () => {
    const twins = ['2', '1'].map((id) => ({ id, name: 'twin' }));
    expect(await refusal('twin', [], twins)).to.match(/^ReferenceAmbiguous: .*"twin" \(1\), "twin" \(2\); use an id/);
  });

  it('cannot add a line to a message', async () => {
    expect(await refusal('a\nb', ['a\nc'])).not.to.include('\n');
  });
});
