/** Shows how far a long job has come. */
export interface ProgressBar {
  increment(): void;
  stop(): void;
}

/** A bar on standard error, or nothing if that is not a terminal. `noun` is the plural of what is counted. */
export async function startProgressBar(total: number, noun: string): Promise<ProgressBar | undefined> {
  if (!process.stderr.isTTY) return undefined;
  const { SingleBar } = (await import('cli-progress')).default;
  const format = `{bar} {value}/{total} ${noun}, {eta_formatted} left`;
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, gracefulExit: false });
  bar.start(total, 0);
  return bar;
}
