// The dialect of INI that Go's gcfg reads, and with it OpenStack's cloud controller and CSI drivers.
import { UserError } from '../user-error.js';

/** By section, then by name. A section such as `LoadBalancerClass internal` has a subsection. */
export type Sections = Record<string, Record<string, string | undefined>>;

const ESCAPES: Record<string, string> = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\t': '\\t' };

/** Later layers win. As in gcfg, only the name of a subsection is case-sensitive. */
export function formatGcfg(...layers: Sections[]): string {
  const sections = new Map<string, { header: string; lines: Map<string, string> }>();
  for (const [title, values] of layers.flatMap((layer) => Object.entries(layer))) {
    const [name = '', subsection] = title.split(' ');
    const key = [name.toLowerCase(), subsection].join(' ');
    const header = subsection ? `[${name} "${subsection}"]` : `[${name}]`;
    const section = sections.get(key) ?? { header, lines: new Map<string, string>() };
    sections.set(key, section);
    for (const [setting, value] of Object.entries(values))
      if (value !== undefined) section.lines.set(setting.toLowerCase(), `${setting}=${quote(setting, value)}`);
  }
  return [...sections.values()].map(({ header, lines }) => [header, ...lines.values(), ''].join('\n')).join('\n');
}

function quote(setting: string, value: string): string {
  if (/^[\w./:@-]+$/.test(value)) return value;
  // gcfg has no escape for either. It drops the one, and refuses a file with the other.
  if (value.includes('\r') || value.includes('\0')) {
    throw new UserError(
      'InvalidSpec',
      `the value of ${setting} has a carriage return or a NUL, which cloud.conf cannot hold; use another value`,
    );
  }
  return `"${value.replace(/[\\"\n\t]/g, (character) => ESCAPES[character] ?? character)}"`;
}
