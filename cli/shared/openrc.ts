import { CloudConfigError } from '../../openstack/errors.js';

export type Variables = Record<string, string | undefined>;

// One piece of a shell word: 'quoted', "quoted", an escaped character, or a bare run.
const PIECE = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|((?:\$\{[^}\n]*\}|[^\s'"\\;&|<>)])+)/y;
const EXPANSION = /\\([$`"\\\n])|\$\{(\w+)(?::?[-=]([^}$`]*))?\}|\$([A-Za-z_]\w*)|(`|\$[({'\w@*#?!$-])/g;

/** Thrown for a value that can be known only by running the script. */
class NeedsShell extends Error {
  constructor(readonly prompted = false) {
    super();
  }
}

/**
 * The `OS_*` variables that an openrc file sets. The file is never run: a value that it would prompt for, or get from
 * a command, is taken from `env`.
 */
export function readOpenrc(text: string, file: string, env: Variables): Variables {
  const values = new Map<string, string | undefined>();
  const prompted = new Set<string>();
  const lookUp = (name: string, fallback?: string): string => {
    if (prompted.has(name)) throw new NeedsShell(true);
    const value = (values.get(name) ?? env[name]) || fallback;
    if (value === undefined) throw new NeedsShell();
    return value;
  };

  const assignment = /[ \t]*(?:(?:export|declare -x)[ \t]+)?([A-Za-z_]\w*)([ \t]*)=/y;
  let blocks = 0;
  for (let at = 0; at < text.length;) {
    const start = at;
    const fail = (problem: string): never => {
      throw new CloudConfigError(`${file} line ${text.slice(0, start).split('\n').length}: ${problem}`);
    };
    assignment.lastIndex = at;
    const [, name, space] = assignment.exec(text) ?? [];
    if (name === undefined) {
      const line = text.slice(at, endOfLine(text, at)).trim();
      const words = line.split(/[\s;]+/);
      if (words[0] === 'unset' && blocks === 0) for (const word of words) values.delete(word);
      if (words[0] === 'read') prompted.add(words.at(-1) ?? '');
      if (/^(if|case)\b/.test(line)) blocks++;
      if (!line.startsWith('#') && /(^|;)\s*(fi|esac)\b/.test(line)) blocks--;
      at = endOfLine(text, at) + 1;
      continue;
    }
    if (space || /^[ \t]+[^\s#]/.test(text.slice(assignment.lastIndex, endOfLine(text, at)))) {
      fail('a shell allows no space around "="');
    }
    try {
      const word = readWord(text, assignment.lastIndex, lookUp);
      if (!/^[ \t]*(;|#|$|(export[ \t]+)?\w+=)/.test(text.slice(word.end, endOfLine(text, word.end)))) {
        fail(`a quote is not closed, or the value of ${name} needs single quotes`);
      }
      if (blocks > 0 && (values.get(name) ?? word.value) !== word.value) {
        fail(`${name} depends on a condition; source the file in your shell and use --from-env`);
      }
      values.set(name, word.value);
      at = text[word.end] === ';' ? word.end + 1 : word.end;
    } catch (error) {
      if (!(error instanceof NeedsShell)) throw error;
      if (name.startsWith('OS_') && !error.prompted && !env[name]) {
        fail(
          `${name} comes from a command or an unset variable; set it in the environment, or put a literal "$" in single quotes`,
        );
      }
      values.set(name, env[name]);
      at = endOfLine(text, at) + 1;
    }
  }
  return Object.fromEntries([...values].filter(([name]) => name.startsWith('OS_')));
}

function readWord(text: string, start: number, lookUp: (name: string, fallback?: string) => string) {
  const expand = (piece: string): string =>
    piece.replace(EXPANSION, (_, escaped?: string, braced?: string, fallback?: string, bare?: string) => {
      if (escaped !== undefined) return escaped.replace('\n', '');
      const name = braced ?? bare;
      if (name === undefined) throw new NeedsShell();
      return lookUp(name, fallback?.replace(/^"(.*)"$/, '$1'));
    });
  let value = '';
  let end = start;
  PIECE.lastIndex = start;
  for (let piece = PIECE.exec(text); piece; piece = PIECE.exec(text)) {
    const [, single, double, escaped, bare = ''] = piece;
    value += single ?? escaped?.replace('\n', '') ?? expand(double ?? bare);
    end = PIECE.lastIndex;
  }
  return { value, end };
}

function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}
