import { expect } from 'chai';
import fc from 'fast-check';
import { intern } from '#runtime/intern.js';

describe('interning', () => {
  it('leaves any JSON as it was', () => {
    fc.assert(
      fc.property(fc.json(), (value) => {
        const text = `{"__proto__": "text", "value": ${value}}`;
        expect(JSON.stringify(intern(JSON.parse(text)))).to.equal(JSON.stringify(JSON.parse(text)));
      }),
      { seed: 1 },
    );
  });
});
