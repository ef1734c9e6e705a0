#!/usr/bin/env node
// Starts the bundled program from the bytecode that the build has made of it, since parsing it would take longer than a
// short job. Another version of Node ignores the bytecode. It is built as CommonJS, which Node is quicker to start.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { isMainThread } from 'node:worker_threads';

const filename = `${__dirname}/program.js`;
const cachedData = readFileSync(`${__dirname}/program.bytecode`);
const program = new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext();
// Of a package that has two builds, the one that an import would give.
const load = (name: string) => require(name.startsWith('node:') ? name : require('./lib/resolve.js').pathOf(name));
export const { main, runTask, settle } = program(load, pathToFileURL(filename).href);
// A batch's workers load this file too.
if (isMainThread) main();
