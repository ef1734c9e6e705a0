#!/usr/bin/env node
// Starts the bundled program from the bytecode that the build has made of it, since parsing it would take longer than a
// short job. Another version of Node ignores the bytecode. Importing Node's modules would load more of them than this.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

const filename = `${import.meta.dirname}/program.js`;
const cachedData = readFileSync(`${import.meta.dirname}/program.bytecode`);
const program = new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext();
const load = createRequire(filename);
// Of a package that has two builds, the one that an import would give.
const loadAsImported = (name: string) =>
  load(name.startsWith('node:') ? name : fileURLToPath(import.meta.resolve(name)));
program(loadAsImported, import.meta.url);
