// The experiment of Gerkmann 2010, section 2.4.5: ten microphones 5 cm apart, a talker at broadside, diffuse white noise.
// node bench/thesis-pitch.ts FOLDER [SECONDS]
import { simulate } from '../sim/index.ts';
import type { Audio, Block } from '../src/dsp/audio.ts';
import { Resampler } from '../src/dsp/resampler.ts';
import { sink } from '../src/dsp/stage.ts';
import { Stft } from '../src/dsp/stft.ts';
import { type PitchErrors, pitchErrors, poolPitchErrors } from '../src/metrics/index.ts';
import { type CepstralOptions, CepstralTracker, cepstralSettings, PEAK_SEARCHES } from '../src/pitch/cepstral/index.ts';
import { type PitchTrack, TrackBuilder } from '../src/pitch/track.ts';
import { readLabelledSpeech } from './support/speech.ts';
import { printTable } from './support/table.ts';

const SAMPLE_RATE = 20_000;
const SEGMENTAL_SNRS_DB = [-10, -5, 0, 10];
const METHODS = ['bf-cml', 'mm-cml', 'mm-cmap'] as const;

type Variant = Omit<CepstralOptions, 'method' | 'fmin' | 'fmax'>;

const VARIANTS: [string, Variant][] = [
  ...PEAK_SEARCHES.map((peakSearch): [string, Variant] => [`thesis, ${peakSearch}`, { preset: 'thesis', peakSearch }]),
  ['thesis, smoothed, R = 1', { preset: 'thesis', rahmonics: 1 }],
  ['no preset', {}],
];

const [folder, seconds] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of speech with NAME.f0.csv labels, such as the Keele corpus.');
const utterances = await readLabelledSpeech(folder, { sampleRate: SAMPLE_RATE, seconds: Number(seconds ?? 60) });

/** For each variant, SNR and method, every file's errors. */
const results = VARIANTS.map(() => SEGMENTAL_SNRS_DB.map(() => METHODS.map((): PitchErrors[] => [])));
utterances.forEach(({ samples, labels }, file) => {
  SEGMENTAL_SNRS_DB.forEach((snrDb, column) => {
    const { mixture, pitch } = simulate({
      array: 'thesis',
      sampleRate: SAMPLE_RATE,
      seed: file + 1,
      talkers: [{ azimuthDeg: 90, distance: 100, speech: { sampleRate: SAMPLE_RATE, channels: [samples] }, labels }],
      noises: [{ field: 'diffuse', kind: 'white', snrDb, snrMeasure: 'segmental' }],
    });
    const beam = { ...mixture, channels: [sumOf(mixture.channels)] };
    VARIANTS.forEach(([, variant], row) => {
      METHODS.forEach((method, place) => {
        const track = estimate(method === 'bf-cml' ? beam : mixture, { method, fmin: 60, fmax: 600, ...variant });
        results[row][column][place].push(pitchErrors(track, pitch));
      });
    });
  });
});

print('Gross errors in % (θ = 10 %)', ({ grossErrorRate }) => (100 * grossErrorRate).toFixed(0));
print('Fine RMSE in %', ({ fineRmse }) => (100 * fineRmse).toFixed(1));

/** At broadside, the delay-and-sum beam is the plain sum. */
function sumOf(channels: Block): Float32Array {
  return channels.reduce((sum, samples) => sum.map((value, index) => value + samples[index]));
}

function estimate({ sampleRate, channels }: Audio, options: CepstralOptions): PitchTrack {
  const settings = cepstralSettings(options);
  const { layout, resamplerReach: reach } = settings;
  const channelCount = channels.length;
  const builder = new TrackBuilder();
  const stft = new Stft(
    layout,
    channelCount,
    'centred',
    new CepstralTracker(settings, channelCount, sink(builder.add)),
  );
  const chain = new Resampler({ channelCount, fromRate: sampleRate, toRate: layout.sampleRate, reach }, stft);
  chain.push(channels);
  chain.flush();
  return builder.build();
}

function print(title: string, figure: (errors: PitchErrors) => string): void {
  console.log(`${title}, as ${METHODS.join(' / ').toUpperCase()}, over ${utterances.length} files\n`);
  printTable(
    ['settings', ...SEGMENTAL_SNRS_DB.map((snrDb) => `${snrDb} dB`)],
    VARIANTS.map(([name], row) => [
      name,
      ...results[row].map((cell) => cell.map(poolPitchErrors).map(figure).join(' / ')),
    ]),
  );
}
