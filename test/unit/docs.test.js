import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { GROUP } from '#api/resources.js';
import { validateObject } from '#api/validate.js';
import { ROOT } from '#hack/lab/paths.js';
import { examples, pages } from '../support/docs.js';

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
      [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
        .filter(([, target]) => !existsSync(join(ROOT, dirname(page), target)))
        .map(([, target]) => `${page}: ${target}`),
    );
    expect(broken).to.deep.equal([]);
  });

  it("are all in the README's table of pages", () => {
    const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
    const unlisted = pages.filter((page) => page.startsWith('docs') && !readme.includes(`(${page})`));
    expect(unlisted).to.deep.equal([]);
  });
});
