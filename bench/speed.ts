// Times the command line beside its peers, as whole processes: npm run bench -- [--speech FOLDER] [ROW...]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { countFlag } from '../cli/flags.ts';
import { measureInTurn } from './speed/measure.ts';
import { Recordings } from './speed/recordings.ts';
import { printRows } from './speed/report.ts';
import { rows } from './speed/rows.ts';

const BUILD_FOLDER = 'node_modules/.cache/rahmonic-bench';

const command = new Command('npm run bench --')
  .argument('[row...]', 'only the rows whose names contain one of these, such as pitch-8 or rnnoise')
  .option('--speech <folder>', 'recordings of clean speech; by default the synthetic voice')
  .option('--seconds <count>', 'the length of the usual input', countFlag, 600)
  .option('--rounds <count>', 'runs of each program, of which the best counts; slow ones get fewer', countFlag, 3)
  .parse();
const { speech, seconds, rounds } = command.opts();

const all = rows(seconds);
const unknown = command.args.find((word) => !all.some(({ name }) => name.includes(word)));
if (unknown) command.error(`No row is named ${unknown}; there are ${all.map(({ name }) => name).join(', ')}.`);
const chosen = all.filter(({ name }) => command.args.length === 0 || command.args.some((word) => name.includes(word)));

execFileSync('npx', ['tsup', '--silent', '--out-dir', BUILD_FOLDER], { stdio: 'inherit' });
const recordings = new Recordings(speech);
mkdirSync(recordings.folder, { recursive: true });
const bench = {
  recordings,
  cli: resolve(BUILD_FOLDER, 'cli.js'),
  scratch: mkdtempSync(join(recordings.folder, 'run-')),
};
try {
  const commands = new Map<string, string[]>();
  for (const program of chosen.flatMap(({ ours, other }) => [ours, other])) {
    const prepared = commands.get(program.name) ?? (await program.prepare(bench));
    if (prepared) commands.set(program.name, prepared);
  }
  const names = [...commands.keys()];
  const usages = measureInTurn([...commands.values()], rounds, (index) => console.error(`Timing ${names[index]}`));
  console.log(`\n${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}\n`);
  printRows(chosen, new Map(names.map((name, index) => [name, usages[index]])));
} finally {
  rmSync(bench.scratch, { recursive: true });
}
