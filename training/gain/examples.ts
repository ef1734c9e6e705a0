import type { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { type Spectra, type StftLayout, stftLayout } from '../../src/dsp/stft.ts';
import { sumOf } from '../../src/dsp/sums.ts';
import { PostFilter } from '../../src/enhance/post-filter.ts';
import { BandCues } from '../../src/enhance/tuned/band-cues.ts';
import { Bands } from '../../src/enhance/tuned/bands.ts';
import { BinReader } from '../../src/enhance/tuned/bin-cues.ts';
import { type TunedUse, tunedEnhancer } from '../../src/enhance/tuned/index.ts';
import { VectorEstimator, type VectorFrame } from '../../src/enhance/vector-estimator.ts';
import type { Vector, Vectors } from '../../src/kernels/vectors.ts';
import { Feed } from '../../src/pipeline/feed.ts';
import { FilterStage } from '../../src/pipeline/filter-stage.ts';
import { pitchBranch } from '../../src/pipeline/pitch-branch.ts';
import { pitchChain } from '../../src/pipeline/pitch-chain.ts';
import { OWN_PITCH, type PitchSource } from '../../src/pipeline/pitch-source.ts';
import { setUp } from '../../src/pipeline/setup.ts';
import { copyOf, spectraOf } from '../frames.ts';
import { chance, RATE } from '../sounds/draws.ts';
import type { Mixture } from './mixtures.ts';

/** Loudness grows as this power of the amplitude. */
export const COMPRESSION = 0.3;
/** The share of the noise that the target keeps, since silence between words is not the aim. */
const KEPT_NOISE = 0.03;
/** How much a bin whose phase the noise has turned is marked down. */
const PHASE_WEIGHT = 0.35;
/** Neighbouring frames are much alike, so about one in this time is kept. */
const SPACING_SECONDS = 0.05;
/** The share of mixtures that are filtered without a track, as a user may ask. */
const TRACKLESS_SHARE = 0.15;
/** How old the newest pitch is live, alone and behind a beam. */
const PITCH_LAG_SECONDS = { offline: 0, live: 0.023, spatial: 0.047 };

/** One frame as the gain sees it, with the loudness in each bin that it has and that it should have. */
export type Example = Record<'inputs' | 'snr' | 'smoothedSnr' | 'comb' | 'noisy' | 'target', Float32Array>;

export function layoutFor(use: TunedUse): StftLayout {
  return stftLayout({ sampleRate: RATE, ...tunedEnhancer(use).stft });
}

/** Runs the default post-filter over a mixture, and notes what its a priori SNR would have been learnt from. */
export function examplesOf({ speech, noisy }: Mixture, use: TunedUse, random: Random): Example[] {
  const layout = layoutFor(use);
  // Without the last frames, which reach past the end.
  const frameCount = Math.floor(noisy.length / layout.hop);
  const [clean, heard] = [speech, noisy].map((samples) => spectraOf(samples, layout, 'covering').slice(0, frameCount));
  const bands = new Bands(layout);
  const reader = new BinReader(layout);
  const cues = new BandCues(layout, bands);
  const examples: Example[] = [];
  const rehearsedFrames = use === 'offline' ? heard.length >> 1 : 0;
  let index = -rehearsedFrames;

  class Witness extends VectorEstimator {
    apply(v: Vectors, frame: VectorFrame): Vector {
      const { snr, smoothedSnr, comb, f0 } = reader.read(v, frame);
      const inputs = v.concat(cues.describe(v, frame, f0), v.load(cues.heights));
      if (index >= 0 && chance(random, layout.hopSeconds / SPACING_SECONDS)) {
        const { noisy, target } = loudnesses(v, layout, v.load(clean[index]), v.load(heard[index]));
        const all = { inputs, snr, smoothedSnr, comb: comb ?? v.fill(1, 0), noisy, target };
        examples.push(Object.fromEntries(Object.entries(all).map(([name, x]) => [name, copyOf(v, x)])) as Example);
      }
      index++;
      return frame.posteriorSnr;
    }
  }

  const filter = new PostFilter(layout, { ...tunedEnhancer(use).settings, priorSnr: new Witness(layout) });
  const pitch = chance(random, TRACKLESS_SHARE) ? OWN_PITCH : pitchOf(noisy, heard, use);
  const stage = new FilterStage(
    { layout, filter, pitch, rehearsedFrames },
    sink(() => {}),
  );
  for (const spectrum of heard) stage.push(spectrum);
  return examples;
}

function pitchOf(samples: Float32Array, spectra: Spectra[], use: TunedUse): PitchSource {
  const unheard = sink(() => {});
  const setup = setUp({ sampleRate: RATE, channelCount: 1, live: use !== 'offline' });
  if (!setup.live) {
    const { source, onSpectra } = pitchBranch(setup, {}, layoutFor(use), unheard);
    for (const spectrum of spectra) onSpectra?.push(spectrum);
    onSpectra?.flush();
    return source;
  }
  const feed = new Feed();
  const { stage, provisionalHopSeconds } = pitchChain(setup, {}, unheard, feed);
  feed.hopSeconds = provisionalHopSeconds;
  feed.lagSeconds = PITCH_LAG_SECONDS[use];
  stage.push([samples]);
  stage.flush();
  return feed;
}

function loudnesses(v: Vectors, { window, fftSize, binCount, width }: StftLayout, clean: Vector, heard: Vector) {
  const wanted = v.mix(clean, 1 - KEPT_NOISE, heard, KEPT_NOISE);
  const [wantedPower, heardPower] = [wanted, heard].map((spectrum) => v.affine(v.power(spectrum, fftSize), 1, 1e-12));
  const overlap = v.slice(v.adjointProduct(wanted, heard, 1, width), 0, binCount);
  const cosine = v.div(overlap, v.sqrt(v.mul(wantedPower, heardPower)));
  const loudness = (power: Vector) => v.exp(v.affine(v.logAffine(power, 1 / sumOf(window), 0), COMPRESSION / 2, 0));
  return {
    noisy: loudness(heardPower),
    target: v.mul(loudness(wantedPower), v.affine(cosine, PHASE_WEIGHT, 1 - PHASE_WEIGHT)),
  };
}
