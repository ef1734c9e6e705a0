import { timeConstantOf } from '../../src/enhance/parameters.ts';
import type { PostFilterSettings } from '../../src/enhance/post-filter.ts';
import { ENHANCER_PRESETS, enhancerPreset, type PresetDefinition } from '../../src/enhance/presets.ts';
import { DecisionDirectedSnr } from '../../src/enhance/prior-snr.ts';
import type { Corpus } from './corpus.ts';
import { runExperiment, scoreGains, scorePresence } from './experiment.ts';
import { type Claim, printClaims, printMeans } from './report.ts';

const DD = 'decision-directed';

const ENHANCER_CLAIMS: Claim[] = [
  { measure: 'noise reduction', higher: DD, lower: 'tcs-gain', stated: 'slightly positive (3.1.2)' },
  { measure: 'speech SNR', higher: 'tcs-gain', lower: DD, stated: 'positive (3.1.2)' },
  { measure: 'ΔSNR', higher: 'tcs-gain', lower: DD, noise: 'white', stated: 'slightly positive (3.1.2)' },
  { measure: 'speech SNR', higher: 'tcs-gain', lower: 'tcs-gain-linear', stated: 'positive (3.1.2)' },
  { measure: 'noise reduction', higher: 'tcs-gain-linear', lower: 'tcs-gain', stated: 'positive (3.1.2)' },
  { measure: 'ΔSNR', higher: 'tcs-gain', lower: 'tcs-gain-linear', snrDb: 15, stated: 'positive (3.1.2)' },
  { measure: 'ΔSNR', higher: 'tcs-snr', lower: DD, stated: 'positive (3.2.4)' },
  { measure: 'speech SNR', higher: 'tcs-snr', lower: DD, stated: 'positive (3.2.4)' },
  { measure: 'noise reduction', higher: 'tcs-snr', lower: DD, stated: 'about 0 (3.2.4)' },
  { measure: 'ΔSNR', higher: 'tcs-snr', lower: 'tcs-gain', stated: 'positive (3.2.4)' },
  { measure: 'ΔSNR', higher: 'tcs-snr', lower: 'tcs-snr-2-bands', stated: 'about 0 (3.2.4)' },
  { measure: 'ΔSNR', higher: 'tcs-snr-2-bands', lower: 'tcs-snr-4-bands', stated: 'positive (3.2.4)' },
  { measure: 'speech SNR', higher: 'tcs-snr-2-bands', lower: 'tcs-snr-4-bands', stated: 'positive (3.2.4)' },
  { measure: 'ΔSNR', higher: 'tcs-snr-4-bands', lower: DD, stated: 'clearly positive (3.2.4)' },
  {
    measure: 'noise reduction',
    higher: 'tcs-snr-4-bands',
    lower: 'tcs-snr',
    noise: 'babble',
    stated: 'positive (3.2.4)',
  },
  { measure: 'ΔSNR', higher: 'replacement', lower: 'tcs-snr', stated: 'about 0 (4.3)' },
  { measure: 'ΔSNR', higher: 'tcs-snr', lower: 'replacement', noise: 'traffic', stated: 'slightly positive (4.3)' },
  {
    measure: 'noise reduction',
    higher: 'replacement',
    lower: 'tcs-snr',
    noise: 'babble',
    snrDb: -5,
    stated: 'slightly positive (4.3)',
  },
  { measure: 'ΔSNR', higher: 'replacement', lower: 'tcs-gain', stated: 'positive (4.3)' },
  { measure: 'speech SNR', higher: 'replacement', lower: DD, stated: 'positive (4.3)' },
];

const PRESENCE_CLAIMS: Claim[] = [
  { measure: 'NL', higher: 'malah', lower: 'local-global', stated: 'always positive' },
  { measure: 'NL', higher: 'malah', lower: 'tcs', stated: 'always positive' },
  { measure: 'NL', higher: 'cohen', lower: 'local-global', stated: 'always positive' },
  { measure: 'NL', higher: 'cohen', lower: 'tcs', stated: 'always positive' },
  { measure: 'SD', higher: 'cohen', lower: 'tcs', noise: 'white', stated: 'slightly positive' },
  { measure: 'SD', higher: 'cohen', lower: 'tcs', noise: 'babble', stated: 'about 0' },
  { measure: 'SD', higher: 'tcs', lower: 'malah', stated: 'positive' },
  { measure: 'ΔSNR', higher: 'cohen', lower: 'malah', stated: 'positive' },
  { measure: 'ΔSNR', higher: 'local-global', lower: 'cohen', stated: 'about 0' },
  { measure: 'ΔSNR', higher: 'tcs', lower: 'local-global', stated: 'positive' },
  { measure: 'ΔSNR', higher: 'tcs', lower: 'cohen', noise: 'babble', snrDb: 0, stated: '1.5' },
  { measure: 'ΔSNR', higher: 'tcs', lower: 'cohen', noise: 'white', snrDb: 0, stated: '0.5' },
];

export function reportChapters3And4(corpus: Corpus): void {
  const names = ENHANCER_PRESETS.filter((name) => !name.startsWith('spp-'));
  const methods = Object.fromEntries(names.map((name) => [name, enhancerPreset(name)]));
  const conditions = runExperiment(corpus, methods, [-5, 0, 5, 10, 15], scoreGains);
  printMeans('Chapters 3 and 4', conditions);
  printClaims('Claims of chapters 3 and 4', ENHANCER_CLAIMS, conditions);
}

export function reportChapter5(corpus: Corpus): void {
  const names = ['malah', 'cohen', 'local-global', 'tcs'] as const;
  const methods = Object.fromEntries(names.map((name) => [name, presenceAlone(name)]));
  const conditions = runExperiment(corpus, methods, [-10, -5, 0, 5, 10, 15], scorePresence);
  printMeans('Chapter 5', conditions);
  printClaims('Claims of chapter 5', PRESENCE_CLAIMS, conditions);
}

/** Eq. 5.26. The adapted priors need a speech estimate for their SNR; it is the 2008 paper's, and is not applied. */
function presenceAlone(presence: PostFilterSettings['presence']): PresetDefinition {
  const { stft, settings } = enhancerPreset('spp-tcs');
  return {
    stft,
    settings: {
      ...settings,
      priorSnr: (layout) => new DecisionDirectedSnr(layout, { timeConstant: timeConstantOf(0.96) }),
      presence,
      gainRule: 'lsa',
      gainSmoothing: { estimate: (frame) => frame.presence },
    },
  };
}
