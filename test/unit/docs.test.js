import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'chai';
import { Command } from 'commander';
import { GROUP } from '#api/resources.js';
import { validateObject } from '#api/validate.js';
import { ROOT } from '#hack/lab/paths.js';
import { examples, pages } from '../support/docs.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  const prose = read(page).replace(/^ *```.*?^ *```/gms, '');
  return [...prose.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the docs', () => {
  it('have examples to check', () => {
    expect(examples.filter(({ objects }) => objects.some((each) => each.apiVersion?.startsWith(GROUP)))).not.to.be
      .empty;
  });

  for (const { where, errors, objects } of examples) {
    it(`have a valid example at ${where}`, () => {
      expect(errors).to.be.empty;
      for (const object of objects.filter(({ apiVersion }) => apiVersion?.startsWith(`${GROUP}/`))) {
        expect(validateObject(object)).to.deep.equal([]);
      }
    });
  }

  it('link only to files that exist', () => {
    const broken = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
        .filter(([, target]) => !existsSync(join(ROOT, dirname(page), target)))
        .map(([, target]) => `${page}: ${target}`),
    );
    expect(broken).to.deep.equal([]);
  });

  it('link only to headings that exist', () => {
    const broken = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g)]
        .filter(([, file, anchor]) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor))
        .map(([, file, anchor]) => `${page}: ${file}#${anchor}`),
    );
    expect(broken).to.deep.equal([]);
  });

  for (const index of ['README.md', 'docs/README.md']) {
    it(`are all listed in ${index}`, () => {
      const unlisted = pages.filter(
        (page) =>
          page.startsWith('docs') && page !== index && !read(index).includes(`(${relative(dirname(index), page)})`),
      );
      expect(unlisted).to.deep.equal([]);
    });
  }

  it('name every command and its options', async () => {
    const program = new Command();
    for (const folder of readdirSync(join(ROOT, 'cli'))) {
      if (existsSync(join(ROOT, 'cli', folder, 'command.ts')))
        (await import(`#cli/${folder}/command.js`)).register(program);
    }
    expect(program.commands).not.to.be.empty;
    for (const command of program.commands) {
      const name = command.name();
      const page = read(name === 'run' ? 'docs/reference/manager.md' : 'docs/reference/commands.md');
      const missing = command.options.filter(({ long, hidden }) => !hidden && !new RegExp(`\`${long}[\` ]`).test(page));
      expect(read('docs/reference/commands.md')).to.include(`[\`${name}\`]`);
      expect(missing.map(({ long }) => `${name} ${long}`)).to.deep.equal([]);
    }
  });
});
