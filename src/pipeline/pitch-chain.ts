import { SteeredBeam } from '../beam/steered-beam.ts';
import type { Block } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { Stft } from '../dsp/stft.ts';
import { type CepstralOptions, CepstralTracker, cepstralSettings } from '../pitch/cepstral/index.ts';
import { stretchFor } from '../pitch/robust/grid.ts';
import { RobustTracker } from '../pitch/robust/tracker.ts';
import type { PitchFrame, PitchRange } from '../pitch/track.ts';
import { speechLayout } from '../speech/grid.ts';
import type { Setup } from './setup.ts';
import { analysisChain, analysisRate, type ModelOptions, resampled } from './speech-chain.ts';

export const PITCH_METHODS = ['robust', 'mm-cml', 'mm-cmap', 'bf-cml'] as const;

/** Which pitch estimator, and over what range. */
export interface EstimatorOptions extends ModelOptions {
  /** `robust`, the default, is by far the most accurate. The others are the estimators of Gerkmann (2010, section 2.4). */
  method?: (typeof PITCH_METHODS)[number];
  /** The lowest pitch in hertz, from 30. Default 60. */
  fmin?: number;
  /** The highest pitch in hertz, up to 2,000. Default 1,100, or 600 for a cepstral method. */
  fmax?: number;
}

/** What the frames carry. */
export interface FrameOptions {
  /** False spares the default method the search for all candidates but the first. Default true. */
  runnersUp?: boolean;
}

/** Settings of the cepstral methods alone. */
export type CepstralChoices = Pick<CepstralOptions, 'preset' | 'peakSearch' | 'rahmonics'>;

const PITCH_LIMITS = { fmin: 30, fmax: 2000 };

/** The stages from checked channels to pitch frames. Its latency is the most samples that follow a frame's centre. */
export function pitchChain(
  setup: Setup,
  options: EstimatorOptions & CepstralChoices & FrameOptions,
  next: Stage<PitchFrame>,
): Delayed<Block> {
  const { method = 'robust', preset, peakSearch, rahmonics } = options;
  checkChoice('method', PITCH_METHODS, method);
  checkChoice('preset', ['thesis'], preset);
  const range = pitchRange(options);

  if (method === 'robust') {
    if ((preset ?? peakSearch ?? rahmonics) !== undefined) {
      throw new RangeError(
        'A preset, peakSearch and rahmonics belong to a cepstral method; choose mm-cml, mm-cmap or bf-cml.',
      );
    }
    const layout = speechLayout(analysisRate(setup), stretchFor(range));
    const tracker = new RobustTracker({ ...range, layout, live: setup.live, runnersUp: options.runnersUp }, next);
    return analysisChain(
      setup,
      { layout, weights: options.model },
      { stage: tracker, latency: tracker.latencySamples },
    );
  }

  const settings = cepstralSettings({ ...range, method, preset, peakSearch, rahmonics });
  const { layout } = settings;
  const { channelCount, array, direction } = setup;
  const tracker =
    method === 'bf-cml'
      ? new SteeredBeam({ layout, channelCount, array, direction }, new CepstralTracker(settings, 1, next))
      : new CepstralTracker(settings, channelCount, next);
  const stage = new Stft(layout, channelCount, 'centred', tracker);
  return resampled(setup, layout, settings.resamplerReach, { stage, latency: layout.window.length / 2 - 1 });
}

/** The range with its defaults, checked. */
export function pitchRange({
  method = 'robust',
  fmin = 60,
  fmax = method === 'robust' ? 1100 : 600,
}: EstimatorOptions): PitchRange {
  if (fmin >= PITCH_LIMITS.fmin && fmax <= PITCH_LIMITS.fmax && fmin < fmax) return { fmin, fmax };
  throw new RangeError(
    `Expected fmin below fmax, both from ${PITCH_LIMITS.fmin} to ${PITCH_LIMITS.fmax} Hz, but got fmin ${fmin} and fmax ${fmax}.`,
  );
}
