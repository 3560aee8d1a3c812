/** Says on standard error what is being waited for, and now and then that it still is. */
export async function withProgress<T>(activity: string, work: () => Promise<T>): Promise<T> {
  const started = Date.now();
  const { stderr } = process;
  const elapsed = (): string => `${Math.round((Date.now() - started) / 1000)} s`;
  stderr.write(`${activity}...\n`);
  const ticker = setInterval(() => stderr.write(`${activity}... ${elapsed()}\n`), 20_000);
  try {
    return await work();
  } finally {
    clearInterval(ticker);
  }
}
