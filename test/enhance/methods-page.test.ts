import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ENHANCER_PRESETS } from '../../src/enhance/presets.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

describe('docs/methods.md', () => {
  const page = read('docs/methods.md');

  it('describes every preset', () => {
    for (const name of ENHANCER_PRESETS) expect(page).toContain(`\`${name}\``);
  });

  it('leads from each equation to code that exists', () => {
    const rows = [...page.matchAll(/\| ([^|]+) \| `([\w/-]+\.ts)` +\|$/gm)];
    expect(rows.length).toBeGreaterThan(40);
    for (const [, names, file] of rows) {
      for (const [name] of names.matchAll(/\w+/g))
        expect(read(`src/${file}`)).toMatch(new RegExp(`export \\w+ ${name}\\b`));
    }
  });
});
