import { runInThisContext } from 'node:vm';
import { expect, it } from 'vitest';
import { settle } from '../../cli/settle.js';

it('waits for the compiler by a function that this Node still has', () => {
  settle();
  expect(() => runInThisContext('%WaitForBackgroundOptimization()')).not.toThrow();
});
