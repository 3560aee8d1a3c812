import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { run, scratchDirectory } from './processes.js';
import { tool } from './tools.js';

export interface GoProgram {
  /** With its version, such as `sigs.k8s.io/cluster-api@v1.13.6`. */
  module: string;
  /** Of the main package, within the module. */
  folder?: string;
  /** It has parts in C. */
  cgo?: boolean;
}

/** The folder that holds a module's source, which is downloaded if need be. */
export async function goSource(module: string): Promise<string> {
  const answer = await run(await tool('go'), ['mod', 'download', '-json', module], { cwd: '/' });
  return z.object({ Dir: z.string() }).parse(JSON.parse(answer)).Dir;
}

/** Builds a program with the dependencies that its makers chose. `output` appears only once it is whole. */
export async function goBuild({ module, folder = '', cgo }: GoProgram, output: string): Promise<void> {
  const source = await goSource(module);
  const read = (file: string): string => readFileSync(join(source, file), 'utf8');
  // A module comes without the other modules of its repository, so those are taken from their own releases.
  const scratch = scratchDirectory('go');
  writeFileSync(join(scratch, 'go.mod'), read('go.mod').replace(/^.* => \.\.?\/.*$/gm, ''));
  writeFileSync(join(scratch, 'go.sum'), read('go.sum'));

  mkdirSync(dirname(output), { recursive: true });
  const partial = `${output}.${process.pid}`;
  const flags = [`-modfile=${scratch}/go.mod`, '-mod=mod', '-gcflags=all=-dwarf=false', '-ldflags=-s -w'];
  const env = { CGO_ENABLED: cgo ? '1' : '0', GOWORK: 'off' };
  await run(await tool('go'), ['build', ...flags, '-o', partial, `./${folder}`], { cwd: source, env });
  renameSync(partial, output);
}
