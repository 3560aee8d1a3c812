// Inputs drawn from few characters, so that collisions and limits are met often.

import fc from 'fast-check';

const textOf = (units, constraints) => fc.string({ unit: fc.constantFrom(...units), ...constraints });
const padded = (short, ...lengths) =>
  fc.tuple(fc.constantFrom(0, 0, 0, ...lengths), short).map(([length, text]) => 'x'.repeat(length) + text);

const word = textOf('aAb1', { minLength: 1, maxLength: 3 });
const prefix = fc.constantFrom('', '', 'example.com/', 'capo-ts/', `${'d.'.repeat(125)}io/`);

/** Anything that Kubernetes takes as labels. */
export const labels = fc.dictionary(
  fc.oneof(
    { weight: 20, arbitrary: fc.tuple(prefix, padded(word, 56, 60)).map((parts) => parts.join('')) },
    fc.constantFrom('constructor', 'toString', 'capo-ts/owner', 'capo-ts/ports'),
  ),
  fc.oneof(fc.constant(''), padded(word, 55, 60)),
  { maxKeys: 70, size: 'max' },
);

/** `spec.tags` and `serverMetadata` take any text. */
const anyText = fc.oneof(
  { weight: 4, arbitrary: padded(textOf([...'eEéÉ\u0301ßs .,/=:%\n\0😀', '\ud83d'], { maxLength: 3 }), 50, 58, 253) },
  fc.string({ unit: 'binary' }),
  fc.constantFrom('CAPO-TS:owner', 'cápo-ts:ours:0', '__proto__', 'a=1', '..'),
);

export const labelling = fc.record({
  labels: fc.oneof(
    labels,
    labels.map((all) => Object.fromEntries(Object.entries(all).slice(0, 4))),
  ),
  tags: fc.array(anyText),
  metadata: fc.uniqueArray(fc.record({ key: anyText, value: anyText }), { selector: ({ key }) => key }),
});

/** Names that somebody else may have put on a resource. They often differ from ours only in case. */
export const foreignNames = (separator) =>
  fc.uniqueArray(
    fc.tuple(word, word).map(([key, value]) => (separator ? key + separator + value : key)),
    { selector: (name) => name.toLowerCase(), maxLength: 12 },
  );

export function check(seed, ...arbitrariesAndPredicate) {
  fc.assert(fc.property(...arbitrariesAndPredicate), { seed, numRuns: 200 });
}
