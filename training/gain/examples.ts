import type { Random } from '../../src/dsp/random.js';
import { adapt, sink } from '../../src/dsp/stage.js';
import { type StftLayout, stftLayout } from '../../src/dsp/stft.js';
import { sumOf } from '../../src/dsp/sums.js';
import type { PostFilterFrame } from '../../src/enhance/estimator.js';
import { PostFilter } from '../../src/enhance/post-filter.js';
import { BandCues } from '../../src/enhance/tuned/band-cues.js';
import { Bands } from '../../src/enhance/tuned/bands.js';
import { type BinCues, BinReader } from '../../src/enhance/tuned/bin-cues.js';
import { type TunedUse, tunedEnhancer } from '../../src/enhance/tuned/index.js';
import { type Vector, type Vectors, vectors } from '../../src/kernels/vectors.js';
import { Feed } from '../../src/pipeline/feed.js';
import { FilterStage } from '../../src/pipeline/filter-stage.js';
import { pitchChain, sparseChain } from '../../src/pipeline/pitch-chain.js';
import { drivingPitch, OWN_PITCH } from '../../src/pipeline/pitch-source.js';
import { setUp } from '../../src/pipeline/setup.js';
import { copyOf, spectraOf } from '../frames.js';
import { chance, RATE } from '../sounds/draws.js';
import type { Mixture } from './mixtures.js';

/** Loudness grows as this power of the amplitude. */
export const COMPRESSION = 0.3;
/** The share of the noise that the target keeps, since silence between words is not the aim. */
const KEPT_NOISE = 0.03;
/** How much a bin whose phase the noise has turned is marked down. */
const PHASE_WEIGHT = 0.3;
/** Neighbouring frames are much alike, so about one in this time is kept. */
const SPACING_SECONDS = 0.05;
/** The share of mixtures that are filtered without a track, as a user may ask. */
const TRACKLESS_SHARE = 0.15;
/** How old the newest pitch is live, alone and behind a beam. */
const PITCH_LAG_SECONDS = { offline: 0, live: 0.023, spatial: 0.047 };

/** One frame as the gain sees it, with the loudness in each bin that it has and that it should have. */
export interface Example extends Record<keyof BinCues, Float32Array> {
  inputs: Float32Array;
  noisy: Float32Array;
  target: Float32Array;
}

export function layoutFor(use: TunedUse): StftLayout {
  return stftLayout({ sampleRate: RATE, ...tunedEnhancer(use).stft });
}

/** Runs the default post-filter over a mixture, without its gain rule, and notes what that would have been shown. */
export function examplesOf({ speech, noisy }: Mixture, use: TunedUse, random: Random): Example[] {
  const layout = layoutFor(use);
  // Without the last frames, which reach past the end.
  const frameCount = Math.floor(noisy.length / layout.hop);
  const [clean, heard] = [speech, noisy].map((samples) => spectraOf(samples, layout, 'covering').slice(0, frameCount));
  const reader = new BinReader(layout);
  const cues = new BandCues(layout, new Bands(layout));
  const examples: Example[] = [];
  let index = 0;

  function observe(frame: PostFilterFrame): void {
    const v = vectors();
    const bins = reader.read(v, frame);
    const inputs = cues.describe(v, frame, bins);
    if (chance(random, layout.hopSeconds / SPACING_SECONDS)) {
      const all = {
        inputs,
        ...bins,
        comb: bins.comb ?? v.fill(layout.binCount, 0),
        ...loudnesses(v, layout, v.load(clean[index]), v.load(heard[index])),
      };
      examples.push(
        Object.fromEntries(Object.entries(all).map(([name, x]) => [name, copyOf(v, x)])) as unknown as Example,
      );
    }
    index++;
  }

  const filter = new PostFilter(layout, { ...tunedEnhancer(use).settings, gainRule: 'none', observe });
  const rehearsedFrames = use === 'offline' ? heard.length >> 1 : 0;
  const pitch = chance(random, TRACKLESS_SHARE) ? OWN_PITCH : pitchOf(noisy, use);
  const stage = new FilterStage(
    { layout, filter, pitch, maxWaitingFrames: 0, rehearsedFrames },
    sink(() => {}),
  );
  for (const spectrum of heard) stage.push(spectrum);
  return examples;
}

function pitchOf(samples: Float32Array, use: TunedUse): Feed {
  const feed = new Feed();
  const setup = setUp({ sampleRate: RATE, channelCount: 1, live: use !== 'offline' });
  const { stage, provisionalHopSeconds } = setup.live
    ? pitchChain(
        setup,
        {},
        sink(() => {}),
        feed,
      )
    : sparseChain(setup, {}, adapt(feed, drivingPitch));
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
