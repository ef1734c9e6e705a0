import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';

export const CHECKOUT = resolve(import.meta.dirname, '../..');

/** Runs a program to its end. A failure carries all that it printed. */
export async function run(folder, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd: folder })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Packs a copy of the sources, as a release would, and installs it in a new project. Returns that project's folder. */
export async function installPackage(scratch) {
  const [sources, project] = ['sources', 'project'].map((name) => join(scratch, name));
  const isSource = (path) => !/^(node_modules|dist|\.git)$|\.generated\.ts$|\.tgz$/.test(relative(CHECKOUT, path));
  cpSync(CHECKOUT, sources, { recursive: true, filter: isSource });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(sources, 'node_modules'));
  await run(sources, 'npm', 'pack');
  const tarball = readdirSync(sources).find((name) => name.endsWith('.tgz'));

  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', join(sources, tarball));
  return project;
}
