import { setTimeout } from 'node:timers/promises';
import { onInterrupt } from '../interrupt.ts';
import { type Outcome, runTask, type Task } from './worker.ts';

/** How many outcomes a thread may have waiting behind a slow one. It bounds the memory that a long table takes. */
const LEAD_PER_THREAD = 32;
/** A worker that waits on a stalled disk or pipe cannot be stopped, and must not hold up Ctrl-C. */
const STOP_MILLISECONDS = 500;

interface PoolOptions {
  threadCount: number;
  /** Called as each task ends, in any order. */
  onProgress(): void;
  /** Called on Ctrl-C, when the workers have stopped. */
  onAbort(unfinished: Task[]): void;
}

/** Runs the tasks and gives their outcomes in order. This thread is one of the pool, since it has little else to do. */
export async function* runOnPool(tasks: Task[], options: PoolOptions): AsyncGenerator<Outcome> {
  const threadCount = Math.max(1, Math.min(options.threadCount, tasks.length));
  const workers = threadCount > 1 ? await startWorkers(threadCount - 1) : undefined;
  const idle = Array.from({ length: threadCount }, (_, thread) => thread).reverse();
  const running = new Set<Task>();
  const waiting: Promise<Outcome>[] = [];
  let started = 0;

  function dispatch(): void {
    while (idle.length > 0 && started < tasks.length && waiting.length < LEAD_PER_THREAD * threadCount) {
      waiting.push(run(tasks[started++], idle.pop() ?? 0));
    }
  }

  async function run(task: Task, thread: number): Promise<Outcome> {
    running.add(task);
    const outcome = await (workers && thread > 0 ? workers.run(task) : runTask(task)).catch(
      (error: Error): Outcome => ({ state: 'failed', warnings: [], error: `${task.file.input}: ${error.message}` }),
    );
    if (isStopped) return new Promise(() => {});
    running.delete(task);
    idle.push(thread);
    options.onProgress();
    dispatch();
    return outcome;
  }

  let isStopped = false;
  async function stop(): Promise<boolean> {
    isStopped = true;
    await Promise.race([workers?.destroy(), setTimeout(STOP_MILLISECONDS, undefined, { ref: false })]);
    options.onAbort([...running]);
    return false;
  }

  onInterrupt(stop);
  try {
    for (dispatch(); waiting.length > 0; dispatch()) {
      const outcome = await waiting[0];
      waiting.shift();
      yield outcome;
    }
  } finally {
    await stop();
  }
}

async function startWorkers(count: number) {
  const { Piscina } = await import('piscina');
  const filename = import.meta.resolve('./batch-worker.js');
  return new Piscina<Task, Outcome>({ filename, name: 'runTask', minThreads: count, maxThreads: count });
}
