import { meanOf } from '../../src/dsp/sums.ts';
import { ENHANCER_PRESETS, enhancerPreset } from '../../src/enhance/presets.ts';
import { applyGains, musicalNoise } from '../../src/metrics/index.ts';
import { type Corpus, mix, SAMPLE_RATE } from './corpus.ts';
import { filter } from './experiment.ts';
import { printSection } from './report.ts';

/** Musical noise in noise without speech, which figure 11 of the 2008 paper shows as histograms. */
export function reportOutliers({ utterances, noises }: Corpus): void {
  const stretches = [...noises.values()].map((sound) => utterances.map((speech, seed) => mix(speech, sound, 0, seed)));
  const rows = ENHANCER_PRESETS.map((name) => {
    const outliers = ({ leadIn, noise }: ReturnType<typeof mix>) => {
      const { layout, gains } = filter({ leadIn, noisy: noise }, enhancerPreset(name));
      return musicalNoise(noise, applyGains(noise, layout, gains), SAMPLE_RATE);
    };
    return [name, ...stretches.map((mixtures) => meanOf(mixtures.map(outliers)).toFixed(2))];
  });
  printSection('Outliers: log kurtosis ratio', [['preset', ...noises.keys()], ...rows]);
}
