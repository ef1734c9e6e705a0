import type { Block } from '../dsp/audio.ts';
import { greatestCommonDivisor, Resampler } from '../dsp/resampler.ts';
import { type Delayed, type Stage, thin } from '../dsp/stage.ts';
import { type StftLayout, thinnedLayout } from '../dsp/stft.ts';
import type { StoredWeights } from '../nn/weights.ts';
import type { SpeechFrame } from '../speech/frame.ts';
import { TOP_HZ } from '../speech/grid.ts';
import { SpeechModel, type SpeechModelOptions } from '../speech/model.ts';
import { beamBranch } from './beam-branch.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/** Which speech model. */
export interface ModelOptions {
  /** Weights that you have fitted yourself: the parsed JSON file that training/export.py writes. */
  model?: StoredWeights;
}

const RESAMPLER_REACH = 6;
/** The harmonics that tell the pitch lie below this. */
const DEREVERBERATION_TOP_HZ = 2000;

/** The stages from checked channels, through their beam, to the speech model's frames. Its latency is in samples. */
export function speechChain(
  setup: Setup,
  options: Omit<SpeechModelOptions, 'live'>,
  next: Stage<SpeechFrame>,
): Delayed<Block> {
  const { layout } = options;
  const model = new SpeechModel({ ...options, live: setup.live }, next);
  // Live, the beam works in the model's own frames, but needs twice as many.
  const { stage, latency } =
    setup.live && hasFrontEnd(setup)
      ? beamBranch(setup, thinnedLayout(layout, 1 / 2), thin(2, model, 1))
      : beamBranch(setup, layout, model);
  return { stage, latency: latency + model.latencyFrames * layout.hop };
}

/** The rate for a job that gives no audio. The model hears up to 8 kHz, but a beam is worth its cost only up to 4. */
export function analysisRate(setup: Setup): number {
  return hasFrontEnd(setup) || setup.sampleRate === 8000 ? 8000 : 2 * TOP_HZ;
}

/** The same for a job that gives no audio, in a layout at the `analysisRate`. The latency of `next` includes its frame. */
export function analysisChain(
  setup: Setup,
  options: Omit<SpeechModelOptions, 'live'>,
  next: Delayed<SpeechFrame>,
): Delayed<Block> {
  const { layout } = options;
  const { stage, latency } = speechChain(
    { ...setup, sampleRate: layout.sampleRate, dereverberationTopHz: DEREVERBERATION_TOP_HZ },
    { ...options, pitchOnly: true },
    next.stage,
  );
  return resampled(setup, layout, RESAMPLER_REACH, {
    stage,
    latency: latency - (layout.window.length - 1) + next.latency,
  });
}

/** Puts a resampler in front of stages that work at the rate of `layout`, and whose latency is counted from a pitch frame. */
export function resampled(
  { sampleRate, channelCount }: Setup,
  layout: StftLayout,
  reach: number,
  inner: Delayed<Block>,
): Delayed<Block> {
  const stage = new Resampler({ channelCount, fromRate: sampleRate, toRate: layout.sampleRate, reach }, inner.stage);
  // The most by which a frame's centre lies past a sample: a half at 22,050 Hz, and three quarters at 11,025 Hz.
  const offset = 1 - greatestCommonDivisor(sampleRate, 100) / 100;
  return {
    stage,
    latency: stage.latencySamples + Math.floor((inner.latency * sampleRate) / layout.sampleRate + offset),
  };
}
