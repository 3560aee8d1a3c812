import { Composer, isScalar, Lexer, LineCounter, Parser, visit } from 'yaml';
import type { CST, Document, ErrorCode, SchemaOptions } from 'yaml';

const MAX_DEPTH = 64;
const MAX_ALIASES = 1000;

export class YamlError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** The parser needs hundreds of bytes for each token, so size alone would not bound its memory. */
export interface YamlLimits {
  bytes: number;
  tokens: number;
}

export interface YamlFile {
  documents: Document.Parsed[];
  lineOf: (offset: number) => number;
}

const QUOTE = 'a value that starts with a symbol or contains ": " needs single quotes';

// The parser's own messages quote the source, where the text at fault is often a password.
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'indent with spaces, not tabs',
  BAD_INDENT: 'the indentation does not match the lines around it, or a bracket is not closed',
  MISSING_CHAR: 'a closing quote, or the ": " after a key, is missing',
  BAD_DQ_ESCAPE: 'a backslash between double quotes starts an escape; use single quotes',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value"; check the indentation and the space after the colon',
  BLOCK_AS_IMPLICIT_KEY: `check the indentation of this line and the next; ${QUOTE}`,
};

/** Parses YAML or JSON that somebody typed, within limits. Its errors never quote a value. */
export function parseYaml(input: string | Uint8Array, limits: YamlLimits, options: SchemaOptions = {}): YamlFile {
  const file = composeYaml(new Lexer().lex(decode(input, limits.bytes)), limits.tokens, options);
  for (const document of file.documents) {
    const unknownTag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (unknownTag) throw new YamlError(`not valid YAML: ${QUOTE}`, file.lineOf(unknownTag.pos[0]));
    checkNodes(document, file.lineOf);
  }
  return file;
}

/** Builds documents from the lexer's tokens. It checks their syntax, but not their tags, keys or aliases. */
export function composeYaml(tokens: Iterable<string>, maxTokens: number, options: SchemaOptions): YamlFile {
  const counter = new LineCounter();
  const lineOf = (offset: number): number => counter.linePos(offset).line;
  // The library's check for duplicate keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'silent', ...options });
  const documents = [...composer.compose(boundedTokens(tokens, counter, maxTokens))];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw new YamlError(`not valid YAML: ${EXPLANATIONS[error.code] ?? QUOTE}`, lineOf(error.pos[0]));
  return { documents, lineOf };
}

/** The document as plain data, with its aliases expanded. */
export function plainData(document: Document.Parsed): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw new YamlError(`its aliases expand more than ${MAX_ALIASES} times, or a "<<" merges what is not a mapping`);
  }
}

/** Decodes UTF-8, drops a byte-order mark and converts line ends to LF. */
export function decode(input: string | Uint8Array, maxBytes: number): string {
  const bytes = typeof input === 'string' ? Buffer.from(input) : input;
  if (bytes.length > maxBytes) throw new YamlError(`larger than the limit of ${maxBytes / 1024} KiB`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new YamlError('not UTF-8 text; save it as UTF-8');
  }
}

function* boundedTokens(tokens: Iterable<string>, counter: LineCounter, most: number): Generator<CST.Token> {
  const parser = new Parser(counter.addNewLine);
  counter.addNewLine(0);
  let count = 0;
  for (const lexeme of tokens) {
    if (++count > most) throw new YamlError(`longer than the limit of ${most} YAML tokens; split it`);
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) {
      throw new YamlError(`nested deeper than the limit of ${MAX_DEPTH} levels`, counter.linePos(parser.offset).line);
    }
  }
  yield* parser.end();
}

function checkNodes(document: Document.Parsed, lineOf: YamlFile['lineOf']): void {
  const anchors = new Map<string, unknown>();
  let aliases = 0;
  visit(document, {
    Alias(_, alias, ancestors) {
      const line = lineOf(alias.range?.[0] ?? 0);
      const target = anchors.get(alias.source);
      if (!target) throw new YamlError(`"*" names an anchor that is not defined; ${QUOTE}`, line);
      if (ancestors.some((node) => node === target)) throw new YamlError('an alias refers to its own parent', line);
      if (++aliases > MAX_ALIASES) throw new YamlError(`more than the limit of ${MAX_ALIASES} aliases`, line);
    },
    Value(_, node) {
      if (node.anchor) anchors.set(node.anchor, node);
    },
    Map(_, map) {
      if (map.anchor) anchors.set(map.anchor, map);
      const keys = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (keys.has(key.value)) throw new YamlError('this key appears twice; remove one', lineOf(key.range?.[0] ?? 0));
        keys.add(key.value);
      }
    },
  });
}
