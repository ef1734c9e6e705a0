import type { StftLayout } from '../../dsp/stft.js';
import { TINY, type Vector, type Vectors, vectors } from '../../kernels/vectors.js';
import { NoiseFloor } from '../../noise/floor.js';
import { PresenceBasedTracker } from '../../noise/presence-based.js';
import { hasSound, LearningNoiseTracker, type NoiseTracker } from '../../noise/tracker.js';

const NOISE_SECONDS = 0.2;
/** The estimate stays between these multiples of the floor of the last seconds. */
const LOWEST_MULTIPLE = 0.26;
const HIGHEST_MULTIPLE = 1.3;
/** The estimate is trusted in full after this much unvoiced sound. Until then it may be the start of a vowel. */
const TRUST_SECONDS = 0.4;
const TRUST_EXPONENT = 8;
const LEAST_TRUST = 1e-6;

/** The noise floor, kept from the partly silent frames around a mute. */
class FloorTracker extends LearningNoiseTracker {
  private readonly floor: NoiseFloor;

  constructor(layout: StftLayout) {
    super(layout);
    this.floor = new NoiseFloor(layout);
  }

  get power(): Float32Array {
    return this.noise;
  }

  protected start(): void {
    this.floor.reset();
  }

  protected learn(v: Vectors, power: Vector): void {
    if (this.floor.update(v, power)) v.store(this.noise, v.recall(this.floor.power));
  }
}

/** A slow presence-based tracker is steady, but alone it would take many seconds to recover from a jump in the noise. */
class TetheredTracker extends PresenceBasedTracker {
  constructor(
    layout: StftLayout,
    private readonly floor: FloorTracker,
  ) {
    super(layout, { timeConstant: NOISE_SECONDS });
  }

  protected override learn(v: Vectors, power: Vector): void {
    super.learn(v, power);
    const floor = v.load(this.floor.power);
    v.store(this.noise, v.mul(floor, v.clamp(v.div(v.load(this.noise), floor), LOWEST_MULTIPLE, HIGHEST_MULTIPLE)));
  }
}

/** Learns the noise only where the pitch track hears no voice, so that no vowel, however long, is taken for noise. */
export class UnvoicedNoise implements NoiseTracker {
  /** It hears the voiced frames too, since speech over a steady tone is what shows the tone to be noise. */
  private readonly floor: FloorTracker;
  private readonly tracker: TetheredTracker;
  private readonly noise: Float32Array;
  private unvoicedSeconds = 0;

  constructor(private readonly layout: StftLayout) {
    this.floor = new FloorTracker(layout);
    this.tracker = new TetheredTracker(layout, this.floor);
    this.noise = new Float32Array(layout.binCount);
  }

  track(power: Float32Array, f0?: number): Float32Array {
    this.floor.track(power);
    if (f0 && this.unvoicedSeconds > 0) return this.noise;
    const tracked = this.tracker.track(power);
    const v = vectors();
    if (this.unvoicedSeconds < TRUST_SECONDS && hasSound(v, v.load(power))) {
      this.unvoicedSeconds += this.layout.hopSeconds;
    }
    const trust = Math.max(LEAST_TRUST, Math.min(1, this.unvoicedSeconds / TRUST_SECONDS) ** TRUST_EXPONENT);
    v.store(this.noise, v.affine(v.load(tracked), trust, TINY));
    return this.noise;
  }

  reset(): void {
    this.floor.reset();
    this.tracker.reset();
    this.unvoicedSeconds = 0;
  }
}
