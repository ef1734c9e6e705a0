import { setFlagsFromString } from 'node:v8';
import { runInThisContext } from 'node:vm';

/**
 * The last thing that a thread does. Node waits for V8's optimising compiler before it exits, and waits for ever if the
 * compiler in turn needs a garbage collection (nodejs/node#54918). V8's own way of waiting lets it have the memory.
 */
export function settle(): void {
  setFlagsFromString('--allow-natives-syntax');
  try {
    runInThisContext('%WaitForBackgroundOptimization()');
  } catch {
    // The function is V8's to rename, and the work is done.
  }
}
