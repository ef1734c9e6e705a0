import { stftLayout } from '../../src/dsp/stft.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import type { PostFilterFrame } from '../../src/enhance/estimator.ts';
import { PostFilter } from '../../src/enhance/post-filter.ts';
import type { PresetDefinition } from '../../src/enhance/presets.ts';
import {
  applyGains,
  noiseReduction,
  periodograms,
  presenceErrors,
  segmentalSnr,
  speechSnr,
} from '../../src/metrics/index.ts';
import { type Corpus, type Mixture, mix, SAMPLE_RATE } from './corpus.ts';

/** Percentages for SD and NL, decibels for the rest. */
export type Scores = Partial<Record<Measure, number>>;
export type Measure = 'SD' | 'NL' | 'ΔSNR' | 'speech SNR' | 'noise reduction';

/** One noise at one SNR, with each method's scores averaged over the utterances. */
export interface Condition {
  noise: string;
  snrDb: number;
  scores: Record<string, Scores>;
}

type Scorer = (mixture: Mixture, method: PresetDefinition) => Scores;

export function runExperiment(
  corpus: Corpus,
  methods: Record<string, PresetDefinition>,
  snrsDb: number[],
  score: Scorer,
): Condition[] {
  return [...corpus.noises].flatMap(([noise, sound]) =>
    snrsDb.map((snrDb) => {
      const mixtures = corpus.utterances.map((speech, seed) => mix(speech, sound, snrDb, seed));
      const scores = Object.entries(methods).map(([name, method]) => [
        name,
        meanScores(mixtures.map((mixture) => score(mixture, method))),
      ]);
      return { noise, snrDb, scores: Object.fromEntries(scores) };
    }),
  );
}

export function meanScores(all: Scores[]): Scores {
  const measures = Object.keys(all[0]) as Measure[];
  return Object.fromEntries(measures.map((measure) => [measure, meanOf(all.map((scores) => Number(scores[measure])))]));
}

/** The measures of chapters 3 and 4. */
export const scoreGains: Scorer = (mixture, method) => {
  const { layout, gains } = filter(mixture, method);
  const [speech, noise] = [mixture.speech, mixture.noise].map((part) => applyGains(part, layout, gains));
  const enhanced = speech.map((sample, index) => sample + noise[index]);
  return {
    ΔSNR: segmentalSnr(mixture.speech, enhanced, SAMPLE_RATE) - mixture.snrDb,
    'speech SNR': speechSnr(mixture.speech, speech, SAMPLE_RATE),
    'noise reduction': noiseReduction(mixture.speech, mixture.noise, noise, SAMPLE_RATE),
  };
};

/** The measures of Table II and chapter 5. */
export const scorePresence: Scorer = (mixture, method) => {
  const presence: Float32Array[] = [];
  const { layout, gains } = filter(mixture, method, (frame) => presence.push(frame.presence.slice()));
  const errors = presenceErrors(mixture.speech, mixture.noise, layout, presence.slice(-gains.length));
  return {
    SD: 100 * errors.speechDistortion,
    NL: 100 * errors.noiseLeakage,
    ΔSNR: segmentalSnr(mixture.speech, applyGains(mixture.noisy, layout, gains), SAMPLE_RATE) - mixture.snrDb,
  };
};

/** A method's gains for the utterance, after it has heard the lead-in. */
export function filter(
  { leadIn, noisy }: Pick<Mixture, 'leadIn' | 'noisy'>,
  { stft, settings }: PresetDefinition,
  observe?: (frame: PostFilterFrame) => void,
) {
  const layout = stftLayout({ ...stft, sampleRate: SAMPLE_RATE });
  const postFilter = new PostFilter(layout, { ...settings, observe });
  const whole = new Float32Array(leadIn.length + noisy.length);
  whole.set(leadIn);
  whole.set(noisy, leadIn.length);
  const gains = periodograms(whole, layout).map((power) => postFilter.gains(power).slice());
  return { layout, gains: gains.slice(leadIn.length / layout.hop) };
}
