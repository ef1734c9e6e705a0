// Times rooms, a data set and direction finding beside pyroomacoustics, in CPU seconds on one core, the least of several runs.
//   [PYTHON=path/to/python] [REPEATS=3] node bench/simulation.ts [SECONDS_OF_AUDIO]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { type Hardware, type Position, presetArray, translate } from '../arrays/index.ts';
import {
  drawScene,
  impulseResponses,
  measureRt60,
  type Room,
  type Scene,
  simulate,
  syntheticVoice,
} from '../sim/index.ts';
import { MATERIALS } from '../sim/room/materials.ts';
import { Random } from '../src/dsp/random.ts';
import { locate } from '../src/pipeline/locate.ts';
import { startCpuClock } from './support/cpu-time.ts';
import { printTable } from './support/table.ts';

const REPEATS = Number(process.env.REPEATS ?? 3);
const SAMPLE_RATE = 16000;
const ARRAY = presetArray('ami');
const ROOM = { size: [6, 5, 3], rt60: 0.5, arrayPosition: [2.5, 2.1, 1.2] } as const;
const SOURCE = [4.3, 3.4, 1.6] as const;
const TALKER_DEG = 127;
const WALLS = {
  west: MATERIALS['wood-panel'],
  east: MATERIALS['heavy-curtain'],
  south: MATERIALS['wood-panel'],
  north: MATERIALS['heavy-curtain'],
  floor: MATERIALS.carpet,
  ceiling: MATERIALS['acoustic-tiles'],
};
const ITEMS = { count: 10, seconds: 6 };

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
    return JSON.parse(execFileSync(python, [script, argument], { input, env, encoding: 'utf8', maxBuffer: 2 ** 26 }));
  } catch {
    console.error(`${python} could not run pyroomacoustics; install it, or set PYTHON to a Python that has it.`);
    process.exit(1);
  }
}

function row(job: string, ours: number, theirs: number, outcome: string): string[] {
  return [job, ours.toFixed(3), theirs.toFixed(3), `${(theirs / ours).toFixed(1)} ×`, outcome];
}

/** The peer's response runs on past the RT60. Ours is made as long, with every image down to −100 dB. */
function roomRows(name: string, room: Room, hardware: Hardware = {}): { version: string; rows: string[][] } {
  const respond = (responseSeconds?: number) =>
    impulseResponses({
      array: { ...ARRAY, ...hardware },
      room: { ...room, responseSeconds },
      talkers: [{ position: SOURCE }],
    }).channels[0];
  const rt60 = room.rt60 ?? measureRt60(respond(), SAMPLE_RATE);
  const microphones = ARRAY.microphones.map((place) => translate(ROOM.arrayPosition, place));
  const facingsDeg = microphones.map((_, index) => (360 * index) / microphones.length);
  const theirs = peer({ name: 'room', ...room, ...hardware, rt60, source: SOURCE, microphones, facingsDeg });
  const theirRt60 = measureRt60(Float32Array.from(theirs.values), SAMPLE_RATE);
  const rows = [theirs.values.length / SAMPLE_RATE, undefined].map((responseSeconds) => {
    const { seconds, result } = timed(() => respond(responseSeconds));
    const length = `${(result.length / SAMPLE_RATE).toFixed(2)} s, ${responseSeconds ? 'as long as theirs' : 'our default'}`;
    const outcome = `RT60 ${measureRt60(result, SAMPLE_RATE).toFixed(3)} s; theirs ${theirRt60.toFixed(3)} s`;
    return row(`8 responses ${name} (${length})`, seconds, theirs.seconds, outcome);
  });
  return { version: theirs.version, rows };
}

/** Both mix the same recordings in the same drawn rooms, in memory. Ours also gives the dry sound, the pitch and the turns. */
function dataSetRow(): string[] {
  const { count, seconds } = ITEMS;
  const { samples, pitch } = syntheticVoice({ sampleRate: SAMPLE_RATE, seconds });
  const signals = [samples, new Random(1).noise(samples.length)];
  const [speech, recording] = signals.map((signal) => ({ sampleRate: SAMPLE_RATE, channels: [signal] }));
  const between = (from: number, to: number) => ({ from, to });
  const position = [between(0.5, 3.5), between(0.5, 3.5), between(1, 2)] as const;
  const template = {
    array: ARRAY,
    room: { size: [between(4, 8), between(4, 6), 3], rt60: between(0.2, 0.7), arrayPosition: ROOM.arrayPosition },
    talkers: [{ speech, labels: pitch, position }],
    noises: [{ recording, position, snrDb: between(-5, 20) }],
  } as const;
  const scenes = (): Scene[] => Array.from({ length: count }, (_, index) => drawScene(template, index).scene);
  const ours = timed(() => scenes().map((scene) => simulate(scene).gain));
  const items = scenes().map(({ room, talkers = [], noises = [] }) => ({
    ...room,
    microphones: ARRAY.microphones.map((place): Position => translate(ROOM.arrayPosition, place)),
    sources: [...talkers, ...noises].map((source) => source.position),
    snrDb: noises[0].snrDb,
  }));
  const theirs = peer({ name: 'dataSet', items }, signals);
  const outcome = `${(count / ours.seconds).toFixed(1)} items a second; theirs ${(count / theirs.seconds).toFixed(1)}`;
  return row(
    `a data set: ${count} rooms, a talker and a noise (8 channels, ${seconds} s)`,
    ours.seconds,
    theirs.seconds,
    outcome,
  );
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

const { rt60: _, ...box } = ROOM;
const rooms = [
  roomRows('at RT60 0.5 s', ROOM),
  roomRows('of cardioids at RT60 0.5 s', ROOM, { pattern: 'cardioid' }),
  roomRows('with materials and air', { ...box, materials: WALLS }),
];
printTable(
  ['job', 'Rahmonic (s)', `pyroomacoustics ${rooms[0].version} (s)`, 'speed', 'result'],
  [...rooms.flatMap(({ rows }) => rows), dataSetRow(), ...directionRows(Number(process.argv[2] ?? 60))],
);
