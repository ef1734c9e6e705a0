/** Tells the user of something that did not stop the work. */
export function warn(message: string): void {
  process.stderr.write(`warning: ${message}\n`);
}

/** Prints the error's sentence and sets the exit code. A reader that has closed the pipe has simply had enough. */
export function reportError(error: unknown): void {
  if ((error as NodeJS.ErrnoException)?.code === 'EPIPE') return;
  process.exitCode = 1;
  process.stderr.write(`error: ${error instanceof Error ? error.message : error}\n`);
}
