// The default tracker beside peers that are tuned to each scene, and whether its confidence means what it says. Speech
// without labels is scored where Praat's tracks of the clean file agree under all its settings.
import { Command } from 'commander';
import { countFlag } from '../cli/flags.ts';
import { type Noise, simulate } from '../sim/index.ts';
import type { Audio } from '../src/dsp/audio.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { type PitchErrors, pitchErrors, poolPitchErrors } from '../src/metrics/index.ts';
import { enhance } from '../src/pipeline/enhance.ts';
import { trackPitch } from '../src/pipeline/pitch.ts';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchTrack } from '../src/pitch/track.ts';
import { bandsOf, PEERS, praat } from './pitch-accuracy/peers.ts';
import { readNoises } from './support/noises.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const SAMPLE_RATE = 16_000;
const TOOLS = ['Rahmonic', 'Rahmonic live', ...Object.keys(PEERS)];
const CONFIDENCE_BINS = 5;

interface Talker {
  speech: Audio;
  labels: PitchContour;
}

/** `mixture` is what Rahmonic gets, and `beam` what the peers get. */
interface Trial {
  mixture: Audio;
  beam: Audio;
  pitch: PitchContour;
}

const command = new Command('node bench/pitch-accuracy.ts')
  .argument('<folder>', 'clean speech, with NAME.f0.csv beside each file that has labels')
  .option('--noise <files...>', 'recordings of noise, for one microphone')
  .option('--seconds <count>', 'of each file', countFlag, 10)
  .option('--files <count>', 'how many are taken', countFlag, 10)
  .parse();
const [folder] = command.args;
const { noise: noisePaths, seconds, files } = command.opts();
const talkers: Talker[] = [];
for (const { samples, labels } of await readSpeechFolder(folder, {
  sampleRate: SAMPLE_RATE,
  seconds,
  count: files,
})) {
  // An offset would count as speech in the SNR.
  const offset = meanOf(samples);
  const speech = { sampleRate: SAMPLE_RATE, channels: [samples.map((value) => value - offset)] };
  talkers.push({ speech, labels: labels ?? agreed(await praat(speech)) });
}
const calibration = Array.from({ length: CONFIDENCE_BINS }, () => ({ frames: 0, confidence: 0, right: 0 }));
const percent = (share: number, digits = 1) => (100 * share).toFixed(digits);

console.log('Clean speech, one channel\n');
const clean = await score(({ speech, labels }) => ({ mixture: speech, beam: speech, pitch: labels }));
printTable(
  ['%', ...TOOLS],
  [
    ['gross errors', ...clean.map((errors) => percent(errors.grossErrorRate))],
    ['frame errors', ...clean.map((errors) => percent(errors.frameErrorRate))],
    ['fine RMSE', ...clean.map((errors) => percent(errors.fineRmse, 2))],
  ],
);

console.log('Gross errors / frame errors in %\n');
const rows = [];
for (const [name, recording] of await readNoises(noisePaths)) rows.push(await row(name, 1, { recording, snrDb: 0 }));
for (const microphones of [1, 4, 8]) rows.push(await row('room, pink', microphones, { kind: 'pink', snrDb: 0 }, 0.3));
rows.push(await row('room, babble', 4, { kind: 'babble', snrDb: 0 }, 0.3));
printTable(['microphones', 'noise at 0 dB', ...TOOLS], rows);

console.log('Confidence, offline, over all of the above\n');
printTable(
  ['confidence', 'frames', 'mean confidence', 'voiced and within 10 %'],
  calibration.map(({ frames, confidence, right }, bin) => [
    `${bin / CONFIDENCE_BINS} to ${(bin + 1) / CONFIDENCE_BINS}`,
    frames,
    (confidence / frames).toFixed(2),
    (right / frames).toFixed(2),
  ]),
);

async function row(name: string, microphones: number, noise: Noise, rt60?: number): Promise<string[]> {
  const scores = await score(({ speech, labels }, seed) => {
    const scene = simulate({
      array: microphones > 1 ? `ring:${microphones}x0.08` : { microphones: [[0, 0, 0]] },
      seed,
      room: rt60 ? { rt60 } : undefined,
      talkers: [{ speech, labels, azimuthDeg: (25 + 70 * seed) % 360, distance: 1.5 }],
      noises: [noise, { field: 'sensor', snrDb: 30 }],
    });
    const { mixture, pitch, array } = scene;
    if (microphones === 1) return { mixture, beam: mixture, pitch };
    const { azimuthDeg, elevationDeg } = scene.talkers[0].direction ?? {};
    const beam = enhance(mixture, {
      array,
      azimuthDeg,
      elevationDeg,
      beamformer: 'delay-and-sum',
      dereverberation: 'off',
      beamOnly: true,
    });
    return { mixture, beam, pitch };
  });
  return [
    `${microphones}`,
    name,
    ...scores.map((errors) => `${percent(errors.grossErrorRate)} / ${percent(errors.frameErrorRate)}`),
  ];
}

/** Each tool's errors over all talkers. A peer keeps its best figures, from whichever band and settings. */
async function score(makeTrial: (talker: Talker, seed: number) => Trial): Promise<PitchErrors[]> {
  const runs: PitchErrors[][][] = [];
  for (const [index, talker] of talkers.entries()) {
    const { mixture, beam, pitch } = makeTrial(talker, index + 1);
    const offline = trackPitch(mixture);
    tallyConfidence(offline, pitch);
    const bands = bandsOf(beam);
    const peers = await Promise.all(
      Object.values(PEERS).map(async (peer) => (await Promise.all(bands.map(peer))).flat()),
    );
    const tools = [[offline], [trackPitch(mixture, { live: true })], ...peers];
    runs.push(tools.map((tracks) => tracks.map((track) => pitchErrors(track, pitch))));
  }
  return runs[0].map((settings, tool) =>
    settings.map((_, setting) => poolPitchErrors(runs.map((run) => run[tool][setting]))).reduce(better),
  );
}

/** The first track, but uncertain where another differs from it. */
function agreed([{ time, f0 }, ...others]: PitchContour[]): PitchContour {
  const agrees = (hz: number, frame: number) => others.every((other) => Math.abs(other.f0[frame] - hz) <= 0.05 * hz);
  return { time, f0: Array.from(f0, (hz, frame) => (agrees(hz, frame) ? hz : -1)) };
}

function better(a: PitchErrors, b: PitchErrors): PitchErrors {
  return {
    ...a,
    grossErrorRate: Math.min(a.grossErrorRate, b.grossErrorRate),
    frameErrorRate: Math.min(a.frameErrorRate, b.frameErrorRate),
    fineRmse: Math.min(a.fineRmse, b.fineRmse),
  };
}

function tallyConfidence({ confidence, guess }: PitchTrack, { time, f0 }: PitchContour): void {
  for (let index = 0; index < time.length; index++) {
    const frame = Math.round(time[index] / PITCH_HOP_SECONDS);
    if (f0[index] < 0 || frame >= guess.length) continue;
    const bin = calibration[Math.min(CONFIDENCE_BINS - 1, Math.floor(confidence[frame] * CONFIDENCE_BINS))];
    bin.frames++;
    bin.confidence += confidence[frame];
    if (Math.abs(guess[frame] - f0[index]) < 0.1 * f0[index]) bin.right++;
  }
}
