import { SteeredBeam } from '../beam/steered-beam.ts';
import type { Block } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { greatestCommonDivisor, Resampler } from '../dsp/resampler.ts';
import { adapt, fork, type Stage } from '../dsp/stage.ts';
import { type Spectra, Stft, type StftLayout } from '../dsp/stft.ts';
import { type CepstralOptions, CepstralTracker, cepstralSettings } from '../pitch/cepstral/index.ts';
import { KEY_HOP_SECONDS, robustLayout } from '../pitch/robust/grid.ts';
import { RobustTracker, type RobustTrackerOptions } from '../pitch/robust/tracker.ts';
import type { PitchFrame, PitchRange } from '../pitch/track.ts';
import { frontEnd } from './front-end.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

export const PITCH_METHODS = ['robust', 'mm-cml', 'mm-cmap', 'bf-cml'] as const;

/** Which pitch estimator, and over what range. */
export interface EstimatorOptions {
  /** `robust`, the default, is by far the most accurate. The others are the estimators of Gerkmann (2010, section 2.4). */
  method?: (typeof PITCH_METHODS)[number];
  /** The lowest pitch in hertz, from 30. Default 60. */
  fmin?: number;
  /** The highest pitch in hertz, up to 2,000. Default 600. */
  fmax?: number;
}

/** What the frames carry. */
export interface FrameOptions {
  /** False spares the default method the search for all candidates but the first. Default true. */
  runnersUp?: boolean;
}

/** Settings of the cepstral methods alone. */
export type CepstralChoices = Pick<CepstralOptions, 'preset' | 'peakSearch' | 'rahmonics'>;

/** The stages from checked channels to pitch frames. */
export interface PitchChain {
  stage: Stage<Block>;
  /** Seconds from one provisional pitch to the next. */
  provisionalHopSeconds: number;
  /** Input samples from a frame's centre until it is first estimated, and at most until it is decided. */
  provisionalLatency: number;
  latency: number;
}

const PITCH_LIMITS = { fmin: 30, fmax: 2000 };
const ROBUST_RESAMPLER_REACH = 6;
const DEREVERBERATION_TOP_HZ = 2000;

/** `provisional` gets each frame's pitch as far as it can be told at once. */
export function pitchChain(
  setup: Setup,
  options: EstimatorOptions & CepstralChoices & FrameOptions,
  next: Stage<PitchFrame>,
  provisional?: Stage<number>,
): PitchChain {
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
    return robustChain(setup, { ...range, live: setup.live, runnersUp: options.runnersUp }, next, provisional);
  }

  const settings = cepstralSettings({ ...range, method, preset, peakSearch, rahmonics });
  const { layout } = settings;
  const frames = provisional
    ? fork<PitchFrame>(
        next,
        adapt(provisional, (frame) => frame.f0),
      )
    : next;
  const { channelCount, array, direction } = setup;
  const stage =
    method === 'bf-cml'
      ? new SteeredBeam({ layout, channelCount, array, direction }, new CepstralTracker(settings, 1, frames))
      : new CepstralTracker(settings, channelCount, frames);
  return framed(setup, layout, settings.resamplerReach, stage, 0);
}

function robustChain(
  setup: Setup,
  options: RobustTrackerOptions,
  next: Stage<PitchFrame>,
  provisional?: Stage<number>,
): PitchChain {
  const tracker = new RobustTracker(options, next);
  const tracked = provisional
    ? fork<Spectra>(
        tracker,
        adapt(provisional, () => tracker.provisionalF0),
      )
    : tracker;
  // Dereverberation needs frames that lie closer than the tracker's.
  const step = hasFrontEnd(setup) ? 2 : 1;
  const layout = robustLayout(options, KEY_HOP_SECONDS / step);
  const beam = frontEnd({ ...setup, layout, dereverberationTopHz: DEREVERBERATION_TOP_HZ, beamStep: step }, tracked);
  const chain = framed(setup, layout, ROBUST_RESAMPLER_REACH, beam.stage, beam.latency + step * tracker.latencyFrames);
  return { ...chain, provisionalHopSeconds: step * layout.hopSeconds };
}

/** The range with its defaults, checked. */
export function pitchRange({ fmin = 60, fmax = 600 }: EstimatorOptions): PitchRange {
  if (fmin >= PITCH_LIMITS.fmin && fmax <= PITCH_LIMITS.fmax && fmin < fmax) return { fmin, fmax };
  throw new RangeError(
    `Expected fmin below fmax, both from ${PITCH_LIMITS.fmin} to ${PITCH_LIMITS.fmax} Hz, but got fmin ${fmin} and fmax ${fmax}.`,
  );
}

/** Puts the resampler and the STFT in front of stages that hold a frame back for `waitedFrames`. */
function framed(
  setup: Setup,
  layout: StftLayout,
  reach: number,
  next: Stage<Spectra>,
  waitedFrames: number,
): PitchChain {
  const { sampleRate, channelCount } = setup;
  const stft = new Stft(layout, channelCount, 'centred', next);
  const stage = new Resampler({ channelCount, fromRate: sampleRate, toRate: layout.sampleRate, reach }, stft);
  // The most by which a frame's centre lies past a sample: a half at 22,050 Hz, and three quarters at 11,025 Hz.
  const offset = 1 - greatestCommonDivisor(sampleRate, 100) / 100;
  const latencyAfter = (frames: number) =>
    stage.latencySamples +
    Math.floor(((layout.window.length / 2 - 1 + frames * layout.hop) * sampleRate) / layout.sampleRate + offset);
  return {
    stage,
    provisionalHopSeconds: layout.hopSeconds,
    provisionalLatency: latencyAfter(0),
    latency: latencyAfter(waitedFrames),
  };
}
