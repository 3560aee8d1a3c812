import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import fc from 'fast-check';
import { sameJson, setConditions } from '#runtime/status.js';

const condition = (type, status, message = '') => ({ type, status, reason: 'Because', message });

describe('setConditions', () => {
  const first = setConditions(
    undefined,
    [condition('B', 'True'), condition('Ready', 'False'), condition('A', 'True')],
    1,
    1500,
  );

  it('puts Ready first and the rest by name', () => {
    expect(first.map(({ type }) => type)).to.eql(['Ready', 'A', 'B']);
  });

  it('moves lastTransitionTime only with the status, and keeps the conditions that it is not given', () => {
    const second = setConditions(first, [condition('Ready', 'True'), condition('A', 'True', 'new')], 2, 9000);
    expect(second.map((each) => [each.lastTransitionTime, each.observedGeneration, each.message])).to.eql([
      ['1970-01-01T00:00:09Z', 2, ''],
      ['1970-01-01T00:00:01Z', 2, 'new'],
      ['1970-01-01T00:00:01Z', 1, ''],
    ]);
  });

  it('cuts a long message into text that the API server stores unchanged', () => {
    const [{ message }] = setConditions([], [condition('A', 'False', '😀'.repeat(50_000))], 1, 0);
    expect(message).to.have.length(4096).and.equal(Buffer.from(message).toString());
  });
});

describe('sameJson', () => {
  it('agrees with comparing what JSON makes of both values', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(null, 0, '', '0'),
        fc.array(tie('value'), { maxLength: 1 }),
        fc.dictionary(fc.constantFrom('0', 'a', 'toString'), fc.option(tie('value'), { nil: undefined, freq: 2 }), {
          maxKeys: 2,
        }),
      ),
    }));
    const stored = (each) => JSON.parse(JSON.stringify(each));
    const agrees = (a, b) => sameJson(a, stored(a)) && sameJson(a, b) === isDeepStrictEqual(stored(a), stored(b));
    fc.assert(fc.property(value, value, agrees), { seed: 1, numRuns: 3000 });
  });
});
