// Surveys all that users call, slowest first: node bench/doors.ts [--speech FOLDER] [NAME...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { sumOf } from '../src/dsp/sums.ts';
import { readAudio } from '../src/node/index.ts';
import { analysisDoors } from './doors/analysis.ts';
import type { Work } from './doors/door.ts';
import { fileDoors } from './doors/files.ts';
import { simulationDoors } from './doors/simulation.ts';
import { Recordings } from './speed/recordings.ts';
import { startCpuClock } from './support/cpu-time.ts';
import { printTable } from './support/table.ts';

/** A call is repeated, to let the compiler warm up, until it has had this much time or this many rounds. */
const BUDGET_SECONDS = 0.25;
const MAX_ROUNDS = 5;

/** The least CPU time of several calls. */
async function cpuSeconds(work: Work): Promise<number> {
  const times: number[] = [];
  while (times.length < MAX_ROUNDS && sumOf(times) < BUDGET_SECONDS) {
    const elapsed = startCpuClock();
    await work();
    times.push(elapsed());
  }
  return Math.min(...times);
}

const command = new Command('node bench/doors.ts')
  .argument('[name...]', 'only the calls whose names contain one of these, such as Enhancer or flac')
  .option('--speech <folder>', 'recordings of clean speech; by default the synthetic voice')
  .parse();
const doors = [...analysisDoors(), ...simulationDoors(), ...fileDoors()].filter(
  ({ name }) => command.args.length === 0 || command.args.some((word) => name.includes(word)),
);
if (doors.length === 0) command.error(`No call is named ${command.args.join(' or ')}.`);

const recordings = new Recordings(command.opts().speech);
const scratch = mkdtempSync(join(tmpdir(), 'rahmonic-doors-'));
const results = [];
try {
  for (const { name, recording, open } of doors) {
    const work = await open(await readAudio(await recordings.file(recording)), scratch);
    results.push({ name, ...recording, speed: recording.seconds / (await cpuSeconds(work)) });
  }
} finally {
  rmSync(scratch, { recursive: true });
}

console.log('By CPU time, set-up included. Classes run live, on blocks of 128 samples; functions run offline.\n');
printTable(
  ['call', 'channels', 'kHz', 'RT60', '× real time'],
  results
    .sort((a, b) => a.speed - b.speed)
    .map(({ name, channelCount, sampleRate, rt60, speed }) => [
      name,
      channelCount,
      sampleRate / 1000,
      rt60 ?? '',
      speed.toFixed(speed < 100 ? 1 : 0),
    ]),
);
