import { expect } from 'chai';
import { table } from '#cli/shared/table.js';

describe('a table', () => {
  const pipe = { colour: false, columns: Infinity };

  it('aligns wide characters and empty cells', () => {
    expect(
      table(
        pipe,
        ['NAME', 'ZONE', 'N'],
        [
          ['日本語', undefined, '1'],
          ['a', 'z', '2'],
        ],
      ),
    ).to.deep.equal(['NAME    ZONE  N', '日本語        1', 'a       z     2']);
  });

  it('fits the terminal by shortening the middle of names, and never an id', () => {
    const rows = [['production-workers-7f9c4-abcde', '0123456789-0123456789']];
    expect(table({ ...pipe, columns: 40 }, ['NAME', 'ID'], rows, ['ID'])[1]).to.equal(
      'producti…c4-abcde  0123456789-0123456789',
    );
  });

  it('lets no cell control the terminal', () => {
    expect(table(pipe, ['A'], [['\u001b[2Jx\r\ny\u009b\u202e']])[1]).to.equal('\uFFFD[2Jx y\uFFFD\uFFFD');
  });

  it('has colour only where the screen does', () => {
    const rows = [[{ text: 'bad', style: 'red' }]];
    expect([pipe, { ...pipe, colour: true }].map((screen) => table(screen, ['A'], rows)[1])).to.deep.equal([
      'bad',
      '\u001b[31mbad\u001b[39m',
    ]);
  });
});
