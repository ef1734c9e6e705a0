import type { StftLayout } from '../../dsp/stft.js';
import { TINY, vectors } from '../../kernels/vectors.js';
import { NoiseFloor } from '../../noise/floor.js';
import { PresenceBasedTracker } from '../../noise/presence-based.js';
import type { NoiseTracker } from '../../noise/tracker.js';

const NOISE_SECONDS = 0.3;
/** The noise may be this many times the floor between the harmonics. */
const NOISE_CEILING = 3;
const FREEZE = true;
const TRUST_SECONDS = 0.3;
const LEAST_TRUST = 0.003;
const NOISE_SCALE = 1;

/** A tracker that follows changing noise quickly, capped so that it cannot swallow a held vowel or a first syllable. */
export class CappedNoise implements NoiseTracker {
  private readonly tracker: PresenceBasedTracker;
  private readonly floor: NoiseFloor;
  private readonly noise: Float32Array;
  private readonly hopSeconds: number;
  private tracked?: Float32Array;
  private unvoicedSeconds = 0;

  constructor(layout: StftLayout) {
    this.tracker = new PresenceBasedTracker(layout, { timeConstant: NOISE_SECONDS });
    this.hopSeconds = layout.hopSeconds;
    this.floor = new NoiseFloor(layout);
    this.noise = new Float32Array(layout.binCount);
  }

  track(power: Float32Array, f0?: number): Float32Array {
    const isVoiced = Boolean(f0) && FREEZE;
    if (!isVoiced) this.tracked = this.tracker.track(power);
    const v = vectors();
    const loaded = v.load(power);
    this.floor.update(v, loaded);
    if (!f0 && v.maximum(loaded) > TINY) this.unvoicedSeconds += this.hopSeconds;
    const trust = Math.min(1, this.unvoicedSeconds / TRUST_SECONDS) ** 2;
    const ceiling = v.affine(v.load(this.floor.power), NOISE_CEILING, 0);
    const capped = this.tracked ? v.min(v.load(this.tracked), ceiling) : ceiling;
    v.store(this.noise, v.affine(capped, NOISE_SCALE * Math.max(trust, LEAST_TRUST), TINY));
    return this.noise;
  }

  reset(): void {
    this.tracker.reset();
    this.floor.reset();
    this.tracked = undefined;
    this.unvoicedSeconds = 0;
  }
}
