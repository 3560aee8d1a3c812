import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../runtime/errors.js';
import { eventually } from './wait.js';

/**
 * Runs a shell script once this process is gone, even after SIGKILL: the shell waits for the end of a pipe that only
 * we hold open. The result calls it off.
 */
function afterOurExit(script: string, argument: string): () => void {
  const watcher = spawn('/bin/sh', ['-c', `read -r _ || { ${script}; }`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  if (watcher.stdin instanceof Socket) watcher.stdin.unref();
  watcher.stdin.on('error', () => undefined);
  return () => watcher.stdin.end('\n');
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A new private folder that is removed when this process ends. */
export function scratchDirectory(name: string): string {
  const directory = mkdtempSync(join(tmpdir(), `capo-ts-${name}-`));
  afterOurExit('sleep 1; rm -rf "$1"', directory);
  return directory;
}

export type Environment = Record<string, string | undefined>;

interface Child {
  process: ChildProcess;
  /** The exit code, or null after a signal. */
  exited: Promise<number | null>;
}

/** In a process group of its own, so that Ctrl-C reaches only us and we decide the order of stopping. */
export function spawnChild(
  command: string,
  args: readonly string[],
  options: { stdio: ('pipe' | 'ignore' | 'inherit' | number)[]; env?: Environment; cwd?: string },
): Child {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...options.env }, detached: true });
  if (child.pid !== undefined) child.once('exit', afterOurExit('kill -KILL "-$1"', String(child.pid)));
  const exited = new Promise<number | null>((resolve, reject) => {
    child.once('error', (error) => reject(new Error(`cannot run ${command}: ${error.message}`)));
    child.once('exit', resolve);
  });
  return { process: child, exited };
}

export interface RunOptions {
  input?: string;
  env?: Environment;
  cwd?: string;
}

/** Runs a program to its end, whatever its exit code. */
export async function capture(
  command: string,
  args: readonly string[],
  { input, ...options }: RunOptions = {},
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const { process: child, exited } = spawnChild(command, args, { ...options, stdio: ['pipe', 'pipe', 'pipe'] });
  child.stdin?.on('error', () => undefined).end(input);
  const [code, stdout, stderr] = await Promise.all([
    exited,
    child.stdout ? text(child.stdout) : '',
    child.stderr ? text(child.stderr) : '',
  ]);
  return { code, stdout, stderr };
}

/** The standard output of a program, which must succeed. */
export async function run(command: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await capture(command, args, options);
  if (code !== 0) throw new Error(`${[basename(command), ...args].join(' ')} failed:\n${(stderr || stdout).trim()}`);
  return stdout;
}

export interface DaemonOptions {
  command: string;
  args: readonly string[];
  env?: Environment;
  logFile: string;
  /** Throws until the program is ready. */
  ready?: () => Promise<unknown>;
}

/** A long-running program. It can be started again after a stop, and never outlives this process. */
export class Daemon {
  #child: Child | undefined;

  constructor(private readonly options: DaemonOptions) {}

  get pid(): number | undefined {
    return this.#child?.process.pid;
  }

  get running(): boolean {
    return this.#child?.process.exitCode === null && this.#child.process.signalCode === null;
  }

  /** The exit code of the latest run, or null after a signal. */
  get exited(): Promise<number | null> {
    return this.#child?.exited ?? Promise.resolve(null);
  }

  /** All that it has printed, over every run. */
  log(): string {
    return readFileSync(this.options.logFile, 'utf8');
  }

  async start(): Promise<this> {
    const { command, args, env, logFile, ready } = this.options;
    const log = openSync(logFile, 'a');
    this.#child = spawnChild(command, args, { env, stdio: ['ignore', log, log] });
    closeSync(log);
    if (this.pid === undefined) await this.exited;
    try {
      if (ready) await eventually(ready, { hopeless: () => !this.running });
    } catch (cause) {
      const problem = this.running ? 'did not become ready' : 'exited';
      await this.stop();
      const tail = this.log().trimEnd().split('\n').slice(-20).join('\n');
      throw new Error(`${basename(logFile, '.log')} ${problem}. Its log ends:\n${tail}`, { cause });
    }
    return this;
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.process.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }
}

/** The body of a plain HTTP page that must answer 200. */
export async function fetchText(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
  return body;
}

/** Runs a script's main function. A failure prints its message, with no stack, and exits with 1. */
export async function runMain(main: () => Promise<unknown>): Promise<void> {
  try {
    await main();
  } catch (error) {
    console.error(`error: ${messageOf(error)}`);
    process.exit(1);
  }
}
