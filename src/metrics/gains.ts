// Measures that need an enhancer's gains, and not only its output.

import type { Block } from '../dsp/audio.ts';
import { sink } from '../dsp/stage.ts';
import { allocateSpectra, InverseStft, type Spectra, Stft, type StftLayout } from '../dsp/stft.ts';
import { sumOf } from '../dsp/sums.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { checkEquallyLong, segmentEnergies } from './segments.ts';

/** A value for each bin of each frame of a recording's STFT. */
export type TimeFrequencyMap = readonly Float32Array[];

/** Bins down to this share of the loudest one's power count as speech. */
const SPEECH_RANGE = 1e-5;

/** The periodogram of every frame that covers the samples. A `PostFilter` turns each into gains. */
export function periodograms(samples: Float32Array, layout: StftLayout): Float32Array[] {
  const frames: Float32Array[] = [];
  const collect = sink<Spectra>((spectrum) => {
    const power = new Float32Array(layout.binCount);
    const v = vectors();
    v.store(power, v.power(v.load(spectrum), layout.fftSize));
    frames.push(power);
  });
  const stft = new Stft(layout, 1, 'covering', collect);
  stft.push([samples]);
  stft.flush();
  return frames;
}

/**
 * Filters samples with a gain for each bin of their `periodograms`. Passing the speech and the noise apart through the
 * gains of their mixture shows what an enhancer does to each.
 */
export function applyGains(samples: Float32Array, layout: StftLayout, gains: TimeFrequencyMap): Float32Array {
  checkMap(gains, samples, layout);
  return filter(samples, layout, (v, frame) => v.load(gains[frame]));
}

type GainsOfFrame = (v: Vectors, frame: number) => Vector;

function filter(samples: Float32Array, layout: StftLayout, gainsOf: GainsOfFrame): Float32Array {
  const filtered = new Float32Array(samples.length + layout.hop);
  let written = 0;
  const collect = sink<Block>(([block]) => {
    filtered.set(block, written);
    written += block.length;
  });
  const synthesis = new InverseStft(layout, 1, collect);
  const weighted = allocateSpectra(layout, 1);
  let frame = 0;
  const weigh = sink<Spectra>((spectrum) => {
    const v = vectors();
    v.store(weighted, v.scaleBins(v.load(spectrum), v.slice(gainsOf(v, frame++), 0, layout.width), layout.width));
    synthesis.push(weighted);
  });
  const stft = new Stft(layout, 1, 'covering', weigh);
  stft.push([samples]);
  stft.flush();
  return filtered.subarray(0, samples.length);
}

/** How a presence estimate departs from the ideal mask, as shares of energy from 0 to 1. */
export interface PresenceErrors {
  /** The speech lost in bins that hold speech. */
  speechDistortion: number;
  /** The noise let through in bins that hold none. */
  noiseLeakage: number;
}

/** Scores the presence that was estimated from speech + noise (Gerkmann 2010, eqs. 5.20 to 5.25). */
export function presenceErrors(
  speech: Float32Array,
  noise: Float32Array,
  layout: StftLayout,
  presence: TimeFrequencyMap,
): PresenceErrors {
  checkEquallyLong(speech, noise);
  checkMap(presence, speech, layout);
  const powers = periodograms(speech, layout);
  const threshold = SPEECH_RANGE * powers.reduce((loudest, power) => Math.max(loudest, maximum(power)), 0);
  const ideal: GainsOfFrame = (v, frame) => v.greater(v.load(powers[frame]), v.fill(layout.binCount, threshold));
  const noiseOnly: GainsOfFrame = (v, frame) => v.affine(ideal(v, frame), -1, 1);
  const missed: GainsOfFrame = (v, frame) => v.clamp(v.sub(ideal(v, frame), v.load(presence[frame])), 0, 1);
  const leaked: GainsOfFrame = (v, frame) => v.clamp(v.sub(v.load(presence[frame]), ideal(v, frame)), 0, 1);
  const energy = (samples: Float32Array, gainsOf: GainsOfFrame) =>
    sumOf(segmentEnergies(filter(samples, layout, gainsOf), layout.sampleRate));
  return {
    speechDistortion: energy(speech, missed) / energy(speech, ideal),
    noiseLeakage: energy(noise, leaked) / energy(noise, noiseOnly),
  };
}

function maximum(values: Float32Array): number {
  const v = vectors();
  return v.maximum(v.load(values));
}

function checkMap(map: TimeFrequencyMap, samples: Float32Array, { window, hop, binCount }: StftLayout): void {
  const frameCount = Math.ceil((samples.length + window.length - hop) / hop);
  if (map.length === frameCount && map.every((frame) => frame.length === binCount)) return;
  throw new RangeError(
    `Expected ${frameCount} frames of ${binCount} bins, as periodograms() gives for these samples, but got ${map.length} of ${map[0]?.length}.`,
  );
}
