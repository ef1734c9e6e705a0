// The direction finders' errors in simulated rooms, with a talker at another angle in every take.
// node bench/direction.ts [FOLDER]    (clean speech; by default the synthetic voice)
import { namedArray } from '../arrays/index.ts';
import { type Noise, simulate } from '../sim/index.ts';
import { DIRECTION_METHODS } from '../src/direction/cross-spectra.ts';
import { Random } from '../src/dsp/random.ts';
import { locate } from '../src/pipeline/locate.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const TAKES = 20;
const SECONDS = 3;
const TOLERANCE_DEG = 10;

/** A point noise stands at least 60 degrees from the talker. */
const SCENES: { name: string; array: string; rt60: number; noise: Noise }[] = [
  { name: 'quiet', array: 'respeaker-usb', rt60: 0.3, noise: { kind: 'pink', snrDb: 30 } },
  { name: 'echo', array: 'respeaker-6', rt60: 0.9, noise: { kind: 'pink', snrDb: 20 } },
  { name: 'babble at 0 dB', array: 'ami', rt60: 0.4, noise: { kind: 'babble', snrDb: 0 } },
  { name: 'diffuse pink noise at -8 dB', array: 'line:6x0.05', rt60: 0.3, noise: { kind: 'pink', snrDb: -8 } },
  { name: 'a fan at -5 dB', array: 'respeaker-usb', rt60: 0.4, noise: { field: 'point', kind: 'pink', snrDb: -5 } },
  { name: 'a fan at -5 dB', array: 'line:2x0.1', rt60: 0.3, noise: { field: 'point', kind: 'pink', snrDb: -5 } },
];

const [folder] = process.argv.slice(2);
const utterances = folder ? await readSpeechFolder(folder, { count: TAKES, seconds: SECONDS }) : [];

const rows = SCENES.map(({ name, array: arrayName, rt60, noise }, seed) => {
  const random = new Random(seed);
  const { microphones } = namedArray(arrayName);
  const isLine = arrayName.startsWith('line');
  const takes = Array.from({ length: TAKES }, (_, take) => {
    const azimuthDeg = isLine ? random.uniform(20, 160) : random.uniform(0, 360);
    const awayDeg = isLine ? Math.sign(90 - azimuthDeg) * random.uniform(60, 80) : random.uniform(60, 300);
    const utterance = utterances[take % utterances.length];
    const speech = utterance && { sampleRate: utterance.sampleRate, channels: [utterance.samples] };
    const { mixture, array } = simulate({
      array: { microphones },
      seconds: SECONDS,
      seed: take + 1,
      room: { rt60 },
      talkers: [{ azimuthDeg, distance: 1.5, speech, labels: speech && { time: [0], f0: [0] } }],
      noises: [
        noise.field === 'point' ? { ...noise, azimuthDeg: (azimuthDeg + awayDeg) % 360, distance: 1.5 } : noise,
        { field: 'sensor', snrDb: 30 },
      ],
    });
    return DIRECTION_METHODS.map((method) =>
      Math.abs(((locate(mixture, { array, method }).azimuthDeg - azimuthDeg + 540) % 360) - 180),
    );
  });
  const cells = DIRECTION_METHODS.map((_, method) => {
    const errors = takes.map((take) => take[method]).sort((a, b) => a - b);
    return `${errors[TAKES >> 1].toFixed(1)}° (${errors.filter((error) => error <= TOLERANCE_DEG).length})`;
  });
  return [name, arrayName, `${rt60} s`, ...cells];
});

console.log(`Median azimuth error, and how many of ${TAKES} takes were within ${TOLERANCE_DEG}°\n`);
printTable(['scene', 'array', 'RT60', ...DIRECTION_METHODS], rows);
