import { spawnSync } from 'node:child_process';
import { linkSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Usage } from './measure.ts';
import { type Recording, type Recordings, ringOf } from './recordings.ts';

/** Where a run finds its inputs and the built command line, and leaves its outputs. */
export interface Bench {
  recordings: Recordings;
  cli: string;
  scratch: string;
}

/** A process to be timed. Programs of one name are timed once, for all rows. */
export interface Program {
  name: string;
  /** In place of a measurement. */
  usage?: Usage;
  /** Makes what the program needs, and gives its command; or nothing, if it is not installed. */
  prepare(bench: Bench): Promise<string[] | undefined>;
}

const OUTPUTS = { pitch: 'track.csv', enhance: 'enhanced.wav', separate: 'talkers' };
const NODE = process.execPath;
const driver = (file: string) => fileURLToPath(new URL(`drivers/${file}`, import.meta.url));
const isInstalled = (program: string) => !spawnSync(program, ['--help'], { stdio: 'ignore' }).error;

function describe({ channelCount, seconds, sampleRate, rt60, isClean, talkerCount }: Recording): string {
  const traits = [rt60 && `RT60 ${rt60} s`, isClean && 'clean', talkerCount && `${talkerCount} talkers`].filter(
    Boolean,
  );
  return [`${channelCount} ch, ${seconds} s, ${sampleRate / 1000} kHz`, ...traits].join(', ');
}

export function rahmonic(job: keyof typeof OUTPUTS, recording: Recording, ...flags: string[]): Program {
  return {
    name: `${[job, ...flags].join(' ')} (${describe(recording)})`,
    async prepare({ recordings, cli, scratch }) {
      const array = recording.channelCount > 1 ? ['--array', ringOf(recording.channelCount)] : [];
      const output = join(scratch, OUTPUTS[job]);
      const input = await recordings.file(recording);
      return [NODE, '--require', driver('peak-memory.cjs'), cli, job, input, '-o', output, ...array, ...flags];
    },
  };
}

/** A folder of copies. The results go into one long table, since a rerun into a folder would skip them. */
export function batch(recording: Recording, fileCount: number, jobs: number): Program {
  return {
    name: `pitch --jobs ${jobs} (${fileCount} files of ${describe(recording)})`,
    async prepare({ recordings, cli, scratch }) {
      const [input, folder] = [await recordings.file(recording), mkdtempSync(join(scratch, 'batch-'))];
      for (let index = 0; index < fileCount; index++) linkSync(input, join(folder, `${index}.wav`));
      return [NODE, cli, 'pitch', folder, '-o', join(scratch, 'tracks.csv'), '--jobs', `${jobs}`];
    },
  };
}

/** Without the script that reports the memory, which would count in so short a run. */
export function unwatched(program: Program): Program {
  return { ...program, prepare: async (bench) => (await program.prepare(bench))?.toSpliced(1, 2) };
}

export const bareNode: Program = { name: 'node -e 0', prepare: async () => [NODE, '-e', '0'] };

export function realTime({ seconds }: Recording): Program {
  const usage = { cpuSeconds: seconds, clockSeconds: seconds, megabytes: Number.NaN };
  return { name: 'real time', usage, prepare: async () => undefined };
}

function peer(name: string, prepare: (recording: Recording, bench: Bench) => ReturnType<Program['prepare']>) {
  return (recording: Recording): Program => ({
    name: `${name} (${describe(recording)})`,
    prepare: (bench) => prepare(recording, bench),
  });
}

export const praat = peer('Praat', async (recording, { recordings, scratch }) => {
  if (!isInstalled('praat_nogui')) return;
  return ['praat_nogui', '--run', driver('pitch.praat'), await recordings.file(recording), join(scratch, 'praat.txt')];
});

export const aubio = peer('aubio', async (recording, { recordings }) => {
  if (!isInstalled('aubiopitch')) return;
  return ['aubiopitch', '-i', await recordings.file(recording), '-p', 'yinfft', '-B', '1024', '-H', '160'];
});

export const afftdn = peer('afftdn', async (recording, { recordings, scratch }) => {
  if (!isInstalled('ffmpeg')) return;
  const input = await recordings.file(recording);
  return ['ffmpeg', '-v', 'error', '-y', '-i', input, '-af', 'afftdn', join(scratch, 'afftdn.wav')];
});

export const speex = peer('SpeexDSP', async (recording, { recordings, scratch }) => {
  const program = join(scratch, 'speex');
  if (spawnSync('cc', ['-O2', driver('speex.c'), '-o', program, '-lspeexdsp']).status !== 0) return;
  return [program, await recordings.file({ ...recording, container: 'raw' }), join(scratch, 'speex.raw')];
});

export const rnnoise = peer('RNNoise', async (recording, { recordings, scratch }) => {
  const input = await recordings.file({ ...recording, container: 'raw', resampledTo: 48_000 });
  return [NODE, await bundle('rnnoise.js', scratch), input, join(scratch, 'rnnoise.raw')];
});

export const auxiva = peer('AuxIVA', async (recording, { recordings, scratch }) => {
  const python = process.env.PYTHON ?? 'python3';
  if (spawnSync(python, ['-c', 'import pyroomacoustics']).status !== 0) return;
  const files = [await recordings.file(recording), join(scratch, 'auxiva.wav')];
  return [python, driver('auxiva.py'), ...files, `${recording.talkerCount}`];
});

/** So that no peer pays for compiling TypeScript. */
async function bundle(file: string, folder: string): Promise<string> {
  const outfile = join(folder, `${file}.mjs`);
  await build({ entryPoints: [driver(file)], outfile, bundle: true, format: 'esm', platform: 'node' });
  return outfile;
}
