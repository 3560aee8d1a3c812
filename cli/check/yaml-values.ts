// Gives YAML and JSON the values that kubectl gives them.
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isList, isObject } from '../../api/json.js';
import { composeYaml, YamlError } from '../../runtime/yaml-input.js';
import { kubectlTokens, type Warn } from './yaml-syntax.js';

const MAX_TOKENS = 1_500_000;

/** Each document's value, and its syntax tree for finding lines. */
export function readDocuments(text: string, warn: Warn = () => undefined) {
  const options = { schema: 'failsafe', merge: false, resolveKnownTags: false };
  const { documents, lineOf } = composeYaml(kubectlTokens(text.replace(/\r\n?/g, '\n'), warn), MAX_TOKENS, options);
  const anchors = new Map<string, { value: unknown; size: number }>();
  let size = 0;

  function fail(node: ParsedNode, message: string): never {
    throw new YamlError(message, lineOf(node.range[0]));
  }

  function valueOf(node: ParsedNode | null): unknown {
    if (!node) return null;
    if (isAlias(node)) {
      const target = anchors.get(node.source) ?? fail(node, '"*" names no earlier anchor; put text in quotes');
      if ((size += target.size) > MAX_TOKENS) fail(node, `aliases expand beyond the limit of ${MAX_TOKENS} values`);
      return structuredClone(target.value);
    }
    const start = size++;
    const value = isMap(node) ? mappingOf(node) : isSeq(node) ? node.items.map(jsonOf) : scalarOf(node);
    if (value === undefined)
      fail(node, 'kubectl cannot convert this value to JSON; put it in quotes, with no "!!" tag');
    if (node.anchor) anchors.set(node.anchor, { value, size: size - start });
    return value;
  }

  function jsonOf(node: ParsedNode | null): unknown {
    const value = valueOf(node);
    return typeof value === 'bigint' ? Number(value) : value;
  }

  // The last entry for a key wins, even if it comes from a merge.
  function mappingOf({ items }: YAMLMap.Parsed): object {
    const written = new Set<string>();
    const entries = items.flatMap(({ key, value }) => {
      const merges = isScalar(key) && key.type === 'PLAIN' && key.value === '<<';
      const added = merges ? mergedEntries(key, value) : [[keyOf(key), jsonOf(value)] as const];
      for (const [name] of added) {
        if (written.has(name)) warn(lineOf(key.range[0]), 'this sets a key again, so kubectl drops its earlier value');
        if (!merges) written.add(name);
      }
      return added;
    });
    return Object.fromEntries(entries);
  }

  function mergedEntries(key: ParsedNode, node: ParsedNode | null): (readonly [string, unknown])[] {
    const value = valueOf(node);
    return (isSeq(node) && isList(value) ? value.toReversed() : [value]).flatMap((each) =>
      isObject(each) ? Object.entries(each) : fail(key, '"<<" can merge only mappings'),
    );
  }

  function keyOf(node: ParsedNode): string {
    const key = valueOf(node);
    if (typeof key === 'string' || typeof key === 'boolean' || typeof key === 'bigint') return String(key);
    return typeof key === 'number' ? floatKey(key) : fail(node, 'a key must be text; put it in quotes');
  }

  return documents.map((document) => {
    anchors.clear();
    return { value: jsonOf(document.contents), document, lineOf };
  });
}

/** Undefined if the value does not fit its tag, or is a number that JSON lacks. */
function scalarOf({ source, type, tag }: Scalar.Parsed): unknown {
  const wanted = tag?.replace('tag:yaml.org,2002:', '');
  if (wanted === 'binary') return Buffer.from(source, 'base64').toString();
  if (!wanted) return type === 'PLAIN' ? plainValue(source) : source;
  const value = plainValue(source);
  if (wanted === 'null') return value === null ? value : undefined;
  if (wanted === 'bool') return typeof value === 'boolean' ? value : undefined;
  if (wanted === 'int') return typeof value === 'bigint' ? value : undefined;
  if (wanted === 'float') return typeof value === 'bigint' || typeof value === 'number' ? Number(value) : undefined;
  return source;
}

/** YAML 1.1's booleans and Go's numbers. Dates and `12:30` stay text. */
function plainValue(text: string): unknown {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/.test(text)) return false;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(text)) return undefined;
  const digits = text.replace(/^[-+\d]/.test(text) ? /_/g : /(?<=\d)_(?=\d)/g, '');
  const [, sign, magnitude] = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|[1-9]\d*|0)$/i.exec(digits) ?? [];
  const integer = magnitude === undefined ? undefined : BigInt(magnitude.replace(/^0(?=\d)/, '0o'));
  if (integer !== undefined && integer < 2n ** 64n) return sign === '-' ? -integer : integer;
  return /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(digits) && isFinite(Number(digits)) ? Number(digits) : text;
}

/** Go prints a fractional key with the fewest digits that identify it as a 32-bit float. */
function floatKey(key: number, digits = 1): string {
  const short = Number(key.toPrecision(digits));
  if (Math.fround(short) !== Math.fround(key)) return floatKey(key, digits + 1);
  const fixed = short === 0 || (Math.abs(short) >= 1e-4 && Math.abs(short) < 1e6);
  return fixed ? String(short) : short.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}
