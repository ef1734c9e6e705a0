import { discardUnfinished } from '../src/node/output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Under npx or timeout one Ctrl-C arrives twice: from the terminal, and passed on by the parent. */
const ECHO_MILLISECONDS = 1000;

let lastSignal = 0;
let takeOver: (() => boolean | Promise<boolean>) | undefined;

/** On Ctrl-C or a kill, removes half-written files and then dies of the signal, as a shell expects. */
export function endOnSignals(): void {
  for (const signal of SIGNALS) {
    process.on(signal, async () => {
      if (Date.now() - lastSignal < ECHO_MILLISECONDS) return;
      lastSignal = Date.now();
      const first = takeOver;
      takeOver = undefined;
      if (await first?.()) return;
      discardUnfinished();
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    });
  }
}

/** Lets a command answer the next signal. The process ends afterwards, unless the handler returns true. */
export function onInterrupt(handler: () => boolean | Promise<boolean>): void {
  takeOver = handler;
}

/** A handler cannot run during long synchronous work, so a signal gets its usual effect meanwhile. No file may be open. */
export function interruptibly<Result>(work: () => Result): Result {
  for (const signal of SIGNALS) process.removeAllListeners(signal);
  try {
    return work();
  } finally {
    endOnSignals();
  }
}
