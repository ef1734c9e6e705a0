import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { NoiseFloor } from '../../noise/floor.ts';
import { presenceInNoise } from '../../noise/presence-based.ts';
import type { VectorFrame, VectorStage } from '../vector-estimator.ts';

const NOISE_SECONDS = 0.4;
/** The estimate stays between these multiples of the floor of the last seconds. */
const LOWEST_MULTIPLE = 0.2;
const HIGHEST_MULTIPLE = 1.5;
/** The estimate is trusted in full after this much unvoiced sound. Until then it may be the start of a vowel. */
const TRUST_SECONDS = 0.4;
const TRUST_EXPONENT = 8;
const LEAST_TRUST = 1e-6;

/**
 * Learns the noise where speech is unlikely to be present (Gerkmann and Hendriks 2012), and only in frames where the pitch
 * track hears no voice, so that no vowel, however long, is taken for noise. That is steady, but alone it would take many
 * seconds to recover from a jump in the noise, so it is tethered to the floor.
 */
export class UnvoicedNoise implements VectorStage {
  private readonly layout: StftLayout;
  /** It hears the voiced frames too, since speech over a steady tone is what shows the tone to be noise. */
  private readonly floor: NoiseFloor;
  private readonly noise: Kept;
  private readonly rate: number;
  /** So many frames overlap a silence before them, or the start, and would drag the estimate down. */
  private readonly partialFrames: number;
  private framesSinceSilence = 0;
  private hasWholeFrame = false;
  private unvoicedSeconds = 0;

  constructor(layout: StftLayout) {
    this.layout = layout;
    this.floor = new NoiseFloor(layout);
    this.noise = new Kept(layout.binCount);
    this.rate = 1 - smoothingFactor(NOISE_SECONDS, layout.hopSeconds);
    this.partialFrames = Math.ceil(layout.window.length / layout.hop);
    this.reset();
  }

  apply(v: Vectors, { power, f0, isSilent }: VectorFrame): Vector {
    this.framesSinceSilence = isSilent ? 0 : this.framesSinceSilence + 1;
    if (this.framesSinceSilence > this.partialFrames) this.learn(v, power, Boolean(f0));
    else if (this.framesSinceSilence > 0 && !this.hasWholeFrame) this.guess(v, power, Boolean(f0));
    const noise = v.recall(this.noise);
    if (this.unvoicedSeconds >= TRUST_SECONDS) return noise;
    return v.affine(noise, Math.max(LEAST_TRUST, (this.unvoicedSeconds / TRUST_SECONDS) ** TRUST_EXPONENT), TINY);
  }

  reset(): void {
    this.floor.reset();
    this.noise.fill(TINY);
    this.framesSinceSilence = 0;
    this.hasWholeFrame = false;
    this.unvoicedSeconds = 0;
  }

  /** Serves until a whole frame comes. */
  private guess(v: Vectors, power: Vector, isVoiced: boolean): void {
    this.floor.update(v, power);
    v.keep(this.noise, v.recall(this.floor.power));
    this.floor.reset();
    if (!isVoiced) this.unvoicedSeconds += this.layout.hopSeconds;
  }

  private learn(v: Vectors, power: Vector, isVoiced: boolean): void {
    this.hasWholeFrame = true;
    const hasMoved = this.floor.update(v, power);
    const last = v.recall(this.noise);
    const floor = v.recall(this.floor.power);
    if (isVoiced) {
      if (hasMoved) v.keep(this.noise, v.min(last, v.affine(floor, HIGHEST_MULTIPLE, 0)));
      return;
    }
    this.unvoicedSeconds += this.layout.hopSeconds;
    const rates = v.affine(presenceInNoise(v, power, last), -this.rate, this.rate);
    const noise = v.multiplyAdd(rates, v.sub(power, last), last);
    v.keep(this.noise, v.mul(floor, v.clamp(v.div(noise, floor), LOWEST_MULTIPLE, HIGHEST_MULTIPLE)));
  }
}
