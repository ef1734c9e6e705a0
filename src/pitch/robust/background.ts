import { smoothingFactor } from '../../dsp/stage.js';
import type { StftLayout } from '../../dsp/stft.js';
import { TINY, type Vector, type Vectors } from '../../kernels/vectors.js';
import { NoiseFloor } from '../../noise/floor.js';

const LEVEL_SMOOTHING_SECONDS = 0.1;
const LEVEL_RELEASE_SECONDS = 4;
/** Only power beyond this multiple of the noise counts towards the speech level. */
const NOISE_MARGIN = 4;
const RUMBLE_HZ = 80;

/** What a frame is judged against: the noise, and how loud the talker has lately been. */
export class Background {
  readonly noise: NoiseFloor;
  /** The summed power of the recent loud syllables. */
  speechLevel = TINY;
  /** Counts the changes of the noise, so that what is derived from it can be kept. */
  revision = 0;
  private readonly weights: Float32Array;
  private readonly smoothing: number;
  private readonly release: number;
  private recentLevel = 0;

  constructor(layout: StftLayout) {
    this.noise = new NoiseFloor(layout);
    this.weights = new Float32Array(layout.binCount).map(
      (_, bin) => 1 - 1 / (1 + ((bin * layout.binHz) / RUMBLE_HZ) ** 6),
    );
    this.smoothing = smoothingFactor(LEVEL_SMOOTHING_SECONDS, layout.hopSeconds);
    this.release = smoothingFactor(LEVEL_RELEASE_SECONDS, layout.hopSeconds);
  }

  update(v: Vectors, power: Vector): void {
    if (this.noise.update(v, power)) this.revision++;
    const excess = v.clamp(v.mix(power, 1, v.load(this.noise.power), -NOISE_MARGIN), 0, Number.POSITIVE_INFINITY);
    const level = v.dot(excess, v.load(this.weights)) + TINY;
    this.recentLevel = level + this.smoothing * (this.recentLevel - level);
    this.speechLevel = Math.max(this.recentLevel, this.release * this.speechLevel);
  }

  reset(): void {
    this.noise.reset();
    this.speechLevel = TINY;
    this.recentLevel = 0;
    this.revision++;
  }
}
