/** All that `warn` has told, for a report to repeat. */
export const warnings = new Set<string>();

/** Tells the user of something that did not stop the work. */
export function warn(message: string): void {
  warnings.add(message);
  process.stderr.write(`warning: ${message}\n`);
}

/** Tells of the samples that a live stream had to drop, if there were any. */
export function warnOfDropped({ droppedSamples }: { droppedSamples: number }, onWarning = warn): void {
  if (droppedSamples > 0) onWarning(`${droppedSamples} samples were not finite, and were taken as zero.`);
}

/** Prints the error's sentence and sets the exit code. A reader that has closed the pipe has simply had enough. */
export function reportError(error: unknown): void {
  if ((error as NodeJS.ErrnoException)?.code === 'EPIPE') return;
  process.exitCode = 1;
  process.stderr.write(`error: ${error instanceof Error ? error.message : error}\n`);
}
