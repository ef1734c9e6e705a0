// Times rooms and direction finding beside pyroomacoustics, in CPU seconds on one core, the least of several runs.
//   [PYTHON=path/to/python] node bench/simulation.ts [SECONDS_OF_AUDIO]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { presetArray, translate } from '../arrays/index.ts';
import { impulseResponses, measureRt60, simulate } from '../sim/index.ts';
import { locate } from '../src/pipeline/locate.ts';
import { startCpuClock } from './support/cpu-time.ts';
import { printTable } from './support/table.ts';

const REPEATS = 5;
const SAMPLE_RATE = 16000;
const ARRAY = presetArray('ami');
const ROOM = { size: [6, 5, 3], rt60: 0.5, arrayPosition: [2.5, 2.1, 1.2] } as const;
const SOURCE = [4.3, 3.4, 1.6] as const;
const TALKER_DEG = 127;

function timed<Result>(work: () => Result): { seconds: number; result: Result } {
  const runs = Array.from({ length: REPEATS }, () => {
    const elapsed = startCpuClock();
    const result = work();
    return { seconds: elapsed(), result };
  });
  return runs.reduce((least, run) => (run.seconds < least.seconds ? run : least));
}

function peer(job: object, channels: Float32Array[] = []): { version: string; seconds: number; values: number[] } {
  const script = fileURLToPath(new URL('simulation-peer.py', import.meta.url));
  const python = process.env.PYTHON ?? 'python3';
  const input = Buffer.concat(channels.map((samples) => new Uint8Array(samples.buffer)));
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  const argument = JSON.stringify({ ...job, sampleRate: SAMPLE_RATE, repeats: REPEATS });
  try {
    return JSON.parse(execFileSync(python, [script, argument], { input, env, encoding: 'utf8' }));
  } catch {
    console.error(`${python} could not run pyroomacoustics; install it, or set PYTHON to a Python that has it.`);
    process.exit(1);
  }
}

function row(job: string, ours: number, theirs: number, outcome: string): string[] {
  return [job, ours.toFixed(3), theirs.toFixed(3), `${(theirs / ours).toFixed(1)} ×`, outcome];
}

/** The peer's response runs on past the RT60. Ours is made as long, with every image down to −100 dB. */
function roomRows(): { version: string; rows: string[][] } {
  const microphones = ARRAY.microphones.map((place) => translate(ROOM.arrayPosition, place));
  const theirs = peer({ name: 'room', ...ROOM, source: SOURCE, microphones });
  const theirRt60 = measureRt60(Float32Array.from(theirs.values), SAMPLE_RATE);
  const rows = [theirs.values.length / SAMPLE_RATE, undefined].map((responseSeconds) => {
    const scene = { array: ARRAY, room: { ...ROOM, responseSeconds }, talkers: [{ position: SOURCE }] };
    const { seconds, result } = timed(() => impulseResponses(scene).channels[0]);
    const length = `${(result.length / SAMPLE_RATE).toFixed(2)} s, ${responseSeconds ? 'as long as theirs' : 'our default'}`;
    const outcome = `RT60 ${measureRt60(result, SAMPLE_RATE).toFixed(3)} s; theirs ${theirRt60.toFixed(3)} s`;
    return row(`8 responses at RT60 0.5 s (${length})`, seconds, theirs.seconds, outcome);
  });
  return { version: theirs.version, rows };
}

function directionRows(seconds: number): string[][] {
  const talkers = [{ azimuthDeg: TALKER_DEG }];
  const { mixture, array } = simulate({ array: ARRAY, seconds, room: ROOM, talkers, noises: [{ kind: 'babble' }] });
  const [srp, music] = ['SRP', 'NormMUSIC'].map((method) => ({
    name: method,
    ...peer({ name: 'direction', method, microphones: array.microphones }, mixture.channels),
  }));
  const pairs = [
    ['talker', srp],
    ['srp-phat', srp],
    ['music', music],
  ] as const;
  return pairs.map(([method, theirs]) => {
    const ours = timed(() => locate(mixture, { array, method }).azimuthDeg);
    const outcome = `${ours.result.toFixed(1)}°; theirs ${theirs.values[0].toFixed(1)}°; truly ${TALKER_DEG}°`;
    return row(`${method} against ${theirs.name} (8 channels, ${seconds} s)`, ours.seconds, theirs.seconds, outcome);
  });
}

const { version, rows } = roomRows();
printTable(
  ['job', 'Rahmonic (s)', `pyroomacoustics ${version} (s)`, 'speed', 'result'],
  [...rows, ...directionRows(Number(process.argv[2] ?? 60))],
);
