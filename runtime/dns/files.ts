// Reads the files that the C library consults before DNS. Node.js's own resolver reads only the name servers.
import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';

export interface SearchList {
  domains: string[];
  /** A name with at least this many dots is tried as it is before the domains are. */
  ndots: number;
}

/** The addresses that a hosts file gives for a name in lower case. A Pod's `hostAliases` are there. */
export async function addressesInHostsFile(path: string, name: string): Promise<string[]> {
  return (await readWords(path)).flatMap(([address = '', ...names]) =>
    isIP(address) && names.some((each) => each.toLowerCase() === name) ? [address] : [],
  );
}

/** As in the C library, the last setting wins, and the environment comes after the file. */
export async function readSearchList(resolvConfPath: string): Promise<SearchList> {
  const { LOCALDOMAIN, RES_OPTIONS = '' } = process.env;
  const lines = await readWords(resolvConfPath);
  if (LOCALDOMAIN !== undefined) lines.push(['search', ...wordsOf(LOCALDOMAIN)]);
  lines.push(['options', ...wordsOf(RES_OPTIONS)]);

  const domains = lines.findLast(([keyword]) => keyword === 'search' || keyword === 'domain')?.slice(1) ?? [];
  const ndots = lines
    .flatMap(([keyword, ...options]) => (keyword === 'options' ? options : []))
    .findLast((option) => /^ndots:\d+$/.test(option));
  return {
    domains: domains.map((domain) => domain.replace(/^\.|\.$/g, '')).filter(Boolean),
    ndots: Number(ndots?.slice('ndots:'.length) ?? 1),
  };
}

/** A missing file is the same as an empty one. */
async function readWords(path: string): Promise<string[][]> {
  const text = await readFile(path, 'utf8').catch(() => '');
  return text.split('\n').map((line) => wordsOf(line.replace(/[#;].*/, '')));
}

function wordsOf(line: string): string[] {
  return line.split(/\s+/).filter(Boolean);
}
