import { groupBy } from 'es-toolkit/array';
import { few } from '../../cloud/user-error.js';
import { IF_IT_IS_CAPO, listSigns, REMOVE_CAPO } from '../../controllers/takeover/signs.js';
import { systemClock } from '../../runtime/clock.js';
import { titleOf } from '../../runtime/objects.js';
import { EXIT } from '../shared/exit.js';
import { scopeOf, withManagement } from '../shared/management.js';
import type { Format, KubeFlags } from '../shared/options.js';
import { printResult } from '../shared/output.js';
import { call, withProjects } from '../shared/session.js';
import { paint, plural, table, type Screen, type Style } from '../shared/table.js';
import { findAll, type Entry } from './findings.js';

export interface TakeoverFlags extends KubeFlags {
  dryRun?: boolean;
  capoNamespaces: string[];
  output?: Format;
}

const STYLES: Record<Entry['verdict'], Style> = {
  adopt: 'green',
  delete: 'yellow',
  wait: 'cyan',
  left: 'yellow',
  gone: 'yellow',
  blocked: 'red',
};
const TOTALS = [
  ['delete', 'to finish deleting'],
  ['wait', 'to wait for'],
  ['left', 'left alone'],
  ['gone', 'gone'],
] as const;

export function previewTakeover(flags: TakeoverFlags): Promise<number> {
  if (!flags.dryRun) throw new Error('add --dry-run; the takeover itself is done by the manager, once CAPO is removed');
  return withManagement(flags, async (management) => {
    const signs = await listSigns(management.kube, flags.capoNamespaces, systemClock, call.signal);
    const capo = signs.counted.map(titleOf);
    const ignored = signs.ignored.map(titleOf);
    const entries = await withProjects((projects) => findAll(management, projects));
    printResult(flags.output, { capo, ignored, findings: entries }, (screen) => {
      const byObject = Object.entries(groupBy(entries, ({ object }) => object));
      const lines = byObject.flatMap(([object, own]) => drawObject(screen, object, own));
      lines.push(entries.length > 0 ? summaryOf(entries) : `Nothing to take over ${scopeOf(management)}.`);
      if (capo.length > 0) {
        lines.push(paint(screen, undefined, `The manager changes nothing while these exist: ${capo.join(', ')}.`));
        lines.push(`To hand over, ${REMOVE_CAPO}.`);
      }
      if (ignored.length > 0)
        lines.push(paint(screen, 'yellow', `The manager ignores ${few(ignored)}; ${IF_IT_IS_CAPO}.`));
      return lines;
    });
    return entries.some(({ verdict }) => verdict === 'blocked') ? EXIT.foundProblems : EXIT.ok;
  });
}

/** Reasons go below the table, where they are never shortened. */
function drawObject(screen: Screen, object: string, entries: Entry[]): string[] {
  const rows = entries.flatMap(({ verdict, resource }) =>
    resource ? [[{ text: verdict, style: STYLES[verdict] }, resource.kind, resource.name, resource.id]] : [],
  );
  const reasons = entries.flatMap(({ verdict, resource, why }) =>
    why
      ? paint(screen, STYLES[verdict], `${verdict}: ${resource ? `${resource.kind} ${resource.name}: ` : ''}${why}`)
      : [],
  );
  const lines =
    rows.length > 0
      ? table({ ...screen, columns: screen.columns - 2 }, ['VERDICT', 'KIND', 'NAME', 'ID'], rows, ['VERDICT', 'ID'])
      : [];
  return [paint(screen, 'bold', object), ...[...lines, ...reasons].map((line) => `  ${line}`), ''];
}

function summaryOf(entries: Entry[]): string {
  const count = (wanted: Entry['verdict']) => entries.filter(({ verdict }) => verdict === wanted).length;
  const parts = TOTALS.flatMap(([verdict, words]) => (count(verdict) > 0 ? `${count(verdict)} ${words}` : []));
  return `${[`${plural(count('adopt'), 'resource')} to adopt`, ...parts, `${count('blocked') || 'nothing'} in the way`].join(', ')}.`;
}
