// kubectl's YAML parser is older and more lenient than ours. This file rewrites the tokens of a manifest so that ours
// sees what kubectl's does. It keeps every token on its line.
import { CST, Lexer } from 'yaml';
import { YamlError } from '../../runtime/yaml-input.js';

export type Warn = (line: number, message: string) => void;

const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;
/** kubectl knows the first escape but not the second, which becomes one that our parser refuses too. */
const ESCAPES: Record<string, string> = { "\\'": "'", '\\/': '\\?' };

/** Like kubectl, this splits the text at every line that starts with `---` before it parses anything. */
export function* kubectlTokens(text: string, warn: Warn): Generator<string> {
  let line = 1;
  for (const [index, part] of text.split(/(?<![^\n])---/).entries()) {
    if (index > 0 && !/^[ \t]*(#|\n|$)/.test(part)) throw new YamlError('only a comment may follow "---"', line);
    const json = index === 0 && /^\s*\{\s*"/.test(part);
    const source = json ? part : part.replace(/^(.*\n)\uFEFF/, '$1').replaceAll('\x85', '\n');
    const control = json ? -1 : source.search(CONTROL_CHARACTER);
    if (control >= 0) throw new YamlError('remove the control character', line + lineBreaks(source.slice(0, control)));
    yield* index === 0 ? [CST.DOCUMENT] : ['---', ' '];
    line = yield* documentTokens(source, line, json, warn);
  }
}

/** Returns the number of the last line. Only a file that starts as JSON may hold several values with no separator. */
function* documentTokens(source: string, line: number, json: boolean, warn: Warn): Generator<string, number> {
  let tokens = lex(source);
  let [rest, previous, depth, column] = [source, '', 0, 0];
  let state: 'empty' | 'in brackets' | 'in block' | 'ended' = 'empty';
  for (let next = tokens.next(); !next.done; next = tokens.next()) {
    let token = next.value;
    const type = previous === CST.SCALAR ? 'text' : CST.tokenType(token);
    const opens = type === 'flow-map-start' || type === 'flow-seq-start';
    const blank = type === 'space' || type === 'newline' || type === 'comment';

    if (type === 'directive-line') throw new YamlError('kubectl does not accept a "%" directive', line);
    const indents = type === 'space' && depth === 0 && !json && (column === 0 || previous === '-');
    if (indents && token.startsWith('\t')) throw new YamlError('not valid YAML: indent with spaces, not tabs', line);
    if (state === 'ended' && !blank && type !== 'doc-end') {
      if (!json) {
        warn(line, 'kubectl ignores everything from here to the next "---"; put "---" before this line');
        yield* '\n'.repeat(lineBreaks(rest));
        return line + lineBreaks(rest);
      }
      yield* ['---', ' '];
    }
    if (!blank && (state === 'empty' || state === 'ended')) state = opens ? 'in brackets' : 'in block';

    // Quotes and brackets may continue at any indentation, which a new lexer allows because it has seen none.
    const quotedValue = type?.endsWith('quoted-scalar') && !/^[ \t]*:/.test(rest.slice(token.length));
    if (depth === 0 && state === 'in block' && (opens || quotedValue)) {
      tokens = lex(rest);
      token = tokens.next().value ?? token;
    } else if (type === 'alias' && token.endsWith(':')) {
      // The colon is not part of the anchor's name.
      rest = rest.replace(':', ' :');
      tokens = lex(rest, column > 0 ? [' '.repeat(column)] : []);
      continue;
    } else if (type === 'text' && depth > 0 && /^:[,\]}]/.test(rest.slice(token.length))) {
      // The last colon of `[fd00::]` belongs to the text.
      token += ':';
      tokens = lex(rest.slice(token.length), Array<string>(depth).fill('['));
    }

    if (opens) depth++;
    if (type === 'flow-map-end' || type === 'flow-seq-end') depth--;
    if (type === 'doc-end' || (state === 'in brackets' && depth === 0)) state = 'ended';
    if (type === 'comment' && previous.trim()) yield ' ';
    yield type === 'double-quoted-scalar' && !json
      ? token.replace(/\\./g, (escape) => ESCAPES[escape] ?? escape)
      : token;
    previous = token;
    if (type === 'scalar' || type === 'flow-error-end') continue;
    rest = rest.slice(token.length);
    line += lineBreaks(token);
    column = token.endsWith('\n') ? 0 : column + token.length;
  }
  return line;
}

/** The tokens of `source`, read as if the tokens in `context` came before it. */
function* lex(source: string, context: string[] = []): Generator<string, undefined> {
  let skip = context.length;
  for (const token of new Lexer().lex(context.join('') + source))
    if (token !== CST.DOCUMENT && skip-- <= 0) yield token;
}

function lineBreaks(text: string): number {
  return text.split('\n').length - 1;
}
