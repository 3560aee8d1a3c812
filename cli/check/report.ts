import { paint, plural, table, type Cell, type Screen } from '../shared/table.js';
import { printable } from '../shared/terminal.js';
import { RESOURCES } from './demand.js';
import type { Finding } from './findings.js';
import type { QuotaRow } from './cloud/quota.js';
import type { TagRow, TagTable } from './tags.js';

export interface Report {
  objects: number;
  findings: Finding[];
  tags: TagTable[];
  quotas: { project: string; region: string; resources: QuotaRow[] }[];
  /** Why a part of the check could not be made. */
  unchecked: string[];
}

const QUOTA_HEADER = ['RESOURCE', 'NEEDED', 'SURGE', 'HELD', 'FREE', 'FITS'];

/** The findings are printed last, so that they stay visible in a terminal or a CI log. */
export function drawReport(screen: Screen, report: Report): string[] {
  const section = (title: string, header: string[], rows: Cell[][]): string[] => [
    paint(screen, 'bold', title),
    ...table({ ...screen, columns: screen.columns - 2 }, header, rows).map((line) => `  ${line}`),
    '',
  ];
  const errors = report.findings.filter(({ severity }) => severity === 'error').length;
  const summary = `${plural(errors, 'error')} and ${plural(report.findings.length - errors, 'warning')} in ${plural(report.objects, 'object')}.`;
  return [
    ...report.tags.flatMap(({ cluster, machines, labels }) =>
      section(
        `Server tags of ${machines ? `${printable(machines)} in ` : ''}cluster ${cluster}`,
        ['LABEL', 'TAG'],
        labels.map(tagCells),
      ),
    ),
    ...report.quotas.flatMap(({ project, region, resources }) =>
      section(`Quota of project ${project}${region && `, region ${region}`}`, QUOTA_HEADER, resources.map(quotaCells)),
    ),
    ...report.findings.map((finding) => drawFinding(screen, finding)),
    ...report.unchecked.map((reason) => `${paint(screen, 'red', 'not checked')}: ${printable(reason)}`),
    paint(screen, errors > 0 || report.unchecked.length > 0 ? 'red' : 'green', summary),
  ];
}

function tagCells({ label, value, tag }: TagRow): Cell[] {
  return [`${label}=${value}`, tag ?? { text: '(no room)', style: 'yellow' }];
}

function quotaCells({ resource, needed, surge, held, free, fits }: QuotaRow): Cell[] {
  const amounts = [needed, surge, held, free ?? 'no limit'].map(String);
  return [RESOURCES[resource], ...amounts, fits ? { text: 'yes', style: 'green' } : { text: 'no', style: 'red' }];
}

// This is the format of compilers, which editors and CI systems turn into a link.
function drawFinding(screen: Screen, { file, line, severity, object, field, message }: Finding): string {
  const place = printable(line ? `${file}:${line}` : file);
  const subject = [object, field].filter(Boolean).join(' ');
  return `${place}: ${paint(screen, severity === 'error' ? 'red' : 'yellow', severity)}: ${printable(subject ? `${subject}: ${message}` : message)}`;
}
