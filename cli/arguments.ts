import { readFileSync } from 'node:fs';
import { pathFromBytes } from '../src/node/system-path.ts';

/** `process.argv`, in which Node has lost the bytes of any name that is not UTF-8. Linux still has them. */
export function exactArguments(): string[] {
  const [node, script, ...given] = process.argv;
  if (process.platform !== 'linux' || !given.some((word) => word.includes('\ufffd'))) return process.argv;
  const words = readFileSync('/proc/self/cmdline', 'latin1')
    .split('\0')
    .slice(-given.length - 1, -1);
  return [node, script, ...words.map((word) => pathFromBytes(Buffer.from(word, 'latin1')))];
}
