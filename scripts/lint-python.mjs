// Lints the Python files with Ruff, and checks their layout; `--write` mends the layout.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-nodejs';

const settings = { 'line-length': 120, 'target-version': 'py311', lint: { select: ['E', 'F', 'W', 'B', 'UP', 'SIM'] } };
const ruff = new Workspace(settings, PositionEncoding.Utf16);

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

for (const path of globSync('{bench,training}/**/*.py')) {
  const source = readFileSync(path, 'utf8');
  const formatted = ruff.format(source);
  if (process.argv.includes('--write')) writeFileSync(path, formatted);
  else if (formatted !== source) complain(`${path}: not laid out as Ruff would; run "npm run lint:python -- --write".`);
  for (const { code, message, start_location: at } of ruff.check(formatted)) {
    complain(`${path}:${at.row}:${at.column}: ${code} ${message}`);
  }
}
