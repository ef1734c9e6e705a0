import { highPassWeights } from '../../dsp/high-pass.ts';
import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { NoiseFloor } from '../../noise/floor.ts';

const LEVEL_SMOOTHING_SECONDS = 0.1;
const LEVEL_RELEASE_SECONDS = 4;
/** A sound is new when it tops those of about this long before. */
const NEWNESS_SECONDS = 0.12;
/** New sounds that top the noise, but stay under this share of the level, pull it down at this pace: a quieter talker. */
const QUIETER_SHARE = 0.1;
const QUIETER_SECONDS = 0.06;
/** Only power beyond this multiple of the noise, and above the rumble, counts towards the speech level. */
const NOISE_MARGIN = 10;
const RUMBLE_HZ = 80;
/** A bin's noise is taken to be at least this share of the speech level. */
const LEAST_NOISE_SHARE = 1e-6;
/** A rise of the level by this factor is passed on without waiting for the noise to change. */
const NOTABLE_RISE = 1.25;

/** What a frame is judged against: the noise, and how loud the talker has lately been. */
export class Background {
  readonly noise: NoiseFloor;
  /** One over each bin's noise power. */
  readonly inverseNoise: Kept;
  /** The summed power of the recent loud syllables. */
  speechLevel = 0;
  /** Counts the changes of the above, so that what is derived from them can be kept. */
  revision = 0;
  private readonly weights: Kept;
  private readonly factors: Record<'smoothing' | 'release' | 'newness' | 'quieter', number>;
  private readonly partialFrames: number;
  private frameCount = 0;
  private recentLevel = 0;
  private newestPeak = 0;
  private peakLevel = 0;

  constructor(layout: StftLayout) {
    this.noise = new NoiseFloor(layout);
    this.partialFrames = Math.ceil(layout.window.length / 2 / layout.hop);
    this.inverseNoise = new Kept(layout.binCount);
    this.weights = new Kept(highPassWeights(layout, RUMBLE_HZ, 3));
    this.factors = {
      smoothing: smoothingFactor(LEVEL_SMOOTHING_SECONDS, layout.hopSeconds),
      release: smoothingFactor(LEVEL_RELEASE_SECONDS, layout.hopSeconds),
      newness: smoothingFactor(NEWNESS_SECONDS, layout.hopSeconds),
      quieter: smoothingFactor(QUIETER_SECONDS, layout.hopSeconds),
    };
  }

  update(v: Vectors, power: Vector): void {
    // The first frames are partly empty, which smears a sound over all bins. They serve only until a whole one comes.
    if (this.frameCount++ === this.partialFrames) this.noise.reset();
    const hasChanged = this.noise.update(v, power);
    const noise = v.recall(this.noise.power);
    const excess = v.clamp(v.mix(power, 1, noise, -NOISE_MARGIN), 0, Number.POSITIVE_INFINITY);
    const weights = v.recall(this.weights);
    this.followLevel(v.dot(excess, weights) + TINY, v.dot(noise, weights));
    if (!hasChanged && this.peakLevel <= NOTABLE_RISE * this.speechLevel) return;
    this.speechLevel = this.peakLevel;
    const least = LEAST_NOISE_SHARE * this.speechLevel;
    v.keep(this.inverseNoise, v.div(v.fill(this.inverseNoise.length, 1), v.affine(noise, 1, least)));
    this.revision++;
  }

  reset(): void {
    this.noise.reset();
    this.frameCount = 0;
    this.speechLevel = 0;
    this.recentLevel = 0;
    this.newestPeak = 0;
    this.peakLevel = 0;
  }

  private followLevel(level: number, noiseLevel: number): void {
    const { smoothing, release, newness, quieter } = this.factors;
    const recent = level + smoothing * (this.recentLevel - level);
    const isQuieterTalker =
      recent > this.newestPeak && recent > NOISE_MARGIN * noiseLevel && recent < QUIETER_SHARE * this.peakLevel;
    this.recentLevel = recent;
    this.newestPeak = Math.max(recent, newness * this.newestPeak);
    this.peakLevel = Math.max(recent, (isQuieterTalker ? quieter : release) * this.peakLevel);
  }
}
