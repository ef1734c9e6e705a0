// The default tracker beside Praat and pitchy: errors against SNR and against the number of microphones, and whether its
// confidence means what it says. Speech without labels is scored against Praat's track of the clean file.
// node bench/pitch-accuracy.ts FOLDER [SECONDS] [FILES]
import { type Noise, simulate } from '../sim/index.ts';
import type { Audio } from '../src/dsp/audio.ts';
import { resample } from '../src/dsp/resampler.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { type PitchErrors, pitchErrors, poolPitchErrors } from '../src/metrics/index.ts';
import { enhance } from '../src/pipeline/enhance.ts';
import { trackPitch } from '../src/pipeline/pitch.ts';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchTrack } from '../src/pitch/track.ts';
import { pitchy, praat } from './pitch-accuracy/peers.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const SAMPLE_RATE = 16_000;
const TOOLS = ['Rahmonic', 'Rahmonic live', 'Praat', 'pitchy'];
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

const [folder, seconds = '10', count = '10'] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of speech: node bench/pitch-accuracy.ts FOLDER [SECONDS] [FILES]');
const talkers: Talker[] = [];
for (const { samples, labels } of await readSpeechFolder(folder, {
  sampleRate: SAMPLE_RATE,
  seconds: Number(seconds),
  count: Number(count),
})) {
  // An offset would count as speech in the SNR.
  const offset = meanOf(samples);
  const speech = { sampleRate: SAMPLE_RATE, channels: [samples.map((value) => value - offset)] };
  talkers.push({ speech, labels: labels ?? (await praat(speech)) });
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

console.log('Four microphones in a room: gross errors / frame errors in %\n');
const bySnr = [];
for (const kind of ['pink', 'babble'] as const) {
  for (const snrDb of [20, 10, 0, -5]) bySnr.push(await row(`${kind}, ${snrDb} dB`, 4, { kind, snrDb }));
}
printTable(['noise', ...TOOLS], bySnr);

console.log('Pink noise at 0 dB in the same room: gross errors / frame errors in %\n');
const byCount = [];
for (const microphones of [1, 2, 4, 8, 16])
  byCount.push(await row(`${microphones}`, microphones, { kind: 'pink', snrDb: 0 }));
printTable(['microphones', ...TOOLS], byCount);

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

async function row(name: string, microphones: number, noise: Noise): Promise<string[]> {
  const scores = await score(({ speech, labels }, seed) => {
    const scene = simulate({
      array: microphones > 1 ? `ring:${microphones}x0.08` : { microphones: [[0, 0, 0]] },
      seed,
      room: { rt60: 0.3 },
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
  return [name, ...scores.map((errors) => `${percent(errors.grossErrorRate)} / ${percent(errors.frameErrorRate)}`)];
}

/** Each tool's errors over all talkers. A peer also hears the band below 1 kHz alone, and keeps its better figures. */
async function score(makeTrial: (talker: Talker, seed: number) => Trial): Promise<PitchErrors[]> {
  const runs: PitchErrors[][] = [];
  for (const [index, talker] of talkers.entries()) {
    const { mixture, beam, pitch } = makeTrial(talker, index + 1);
    const low = resample(resample(beam, 2000), SAMPLE_RATE);
    const offline = trackPitch(mixture);
    tallyConfidence(offline, pitch);
    const peers = [await praat(beam), await praat(low), await pitchy(beam), await pitchy(low)];
    runs.push([offline, trackPitch(mixture, { live: true }), ...peers].map((track) => pitchErrors(track, pitch)));
  }
  const [offline, live, ...peers] = runs[0].map((_, tool) => poolPitchErrors(runs.map((run) => run[tool])));
  return [offline, live, better(peers[0], peers[1]), better(peers[2], peers[3])];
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
