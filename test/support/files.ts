import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts for one test. The function gives a path in it, and writes the file if given its contents. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rahmonic-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return (name = '', contents?: string | Uint8Array) => {
    const path = join(folder, name);
    if (contents !== undefined) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, contents);
    }
    return path;
  };
}
