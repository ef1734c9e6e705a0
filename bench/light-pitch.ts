// The pitch node's tracker beside pitchy: errors on labelled speech, clean and in white noise, and on steady notes.
// node bench/light-pitch.ts FOLDER [SECONDS]
import type { Audio } from '../src/dsp/audio.ts';
import { Random } from '../src/dsp/random.ts';
import { sink } from '../src/dsp/stage.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { pitchErrors, poolPitchErrors, type ScoredContour } from '../src/metrics/index.ts';
import { type LightFrame, lightPitchChain } from '../src/pitch/light/tracker.ts';
import { pitchy } from './pitch-accuracy/peers.ts';
import { readLabelledSpeech } from './support/speech.ts';
import { printTable } from './support/table.ts';

const SAMPLE_RATE = 48_000;
const TOOLS = { 'pitch node': light, pitchy };

async function light({ sampleRate, channels }: Audio): Promise<ScoredContour> {
  const frames: LightFrame[] = [];
  const { stage } = lightPitchChain(
    { sampleRate },
    sink((frame) => frames.push({ ...frame })),
  );
  stage.push(channels);
  stage.flush();
  const [time, f0, guess] = (['time', 'f0', 'guess'] as const).map((name) => frames.map((frame) => frame[name]));
  return { time, f0, guess };
}

function withNoise(samples: Float32Array, snrDb: number): Audio {
  const offset = meanOf(samples);
  const rms = Math.sqrt(meanOf(samples.map((sample) => (sample - offset) ** 2)));
  const noise = new Random(1).noise(samples.length, rms * 10 ** (-snrDb / 20));
  return { sampleRate: SAMPLE_RATE, channels: [samples.map((sample, index) => sample - offset + noise[index])] };
}

const [folder, seconds = 'Infinity'] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of labelled speech: node bench/light-pitch.ts FOLDER [SECONDS]');
const talkers = await readLabelledSpeech(folder, { sampleRate: SAMPLE_RATE, seconds: Number(seconds) });
const rows = [];
for (const snrDb of [Infinity, 10]) {
  for (const [name, track] of Object.entries(TOOLS)) {
    const files = [];
    for (const { samples, labels } of talkers) files.push(pitchErrors(await track(withNoise(samples, snrDb)), labels));
    const { grossErrorRate, frameErrorRate, fineRmse } = poolPitchErrors(files);
    const shares = [grossErrorRate, frameErrorRate, fineRmse].map((share) => (100 * share).toFixed(2));
    rows.push([snrDb === Infinity ? 'clean' : `${snrDb} dB`, name, ...shares]);
  }
}
printTable(['speech', 'tracker', 'gross errors, %', 'frame errors, %', 'fine RMSE, %'], rows);
