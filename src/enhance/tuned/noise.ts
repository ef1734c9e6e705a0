import type { StftLayout } from '../../dsp/stft.js';
import { TINY, vectors } from '../../kernels/vectors.js';
import { PresenceBasedTracker } from '../../noise/presence-based.js';
import { hasSound, type NoiseTracker } from '../../noise/tracker.js';

const NOISE_SECONDS = 0.4;
/** The estimate is trusted in full after this much unvoiced sound. Until then it may be the start of a vowel. */
const TRUST_SECONDS = 0.25;
const LEAST_TRUST = 0.003;

/** Learns the noise only where the pitch track hears no voice, so that no vowel, however long, is taken for noise. */
export class UnvoicedNoise implements NoiseTracker {
  private readonly tracker: PresenceBasedTracker;
  private readonly noise: Float32Array;
  private unvoicedSeconds = 0;

  constructor(private readonly layout: StftLayout) {
    this.tracker = new PresenceBasedTracker(layout, { timeConstant: NOISE_SECONDS });
    this.noise = new Float32Array(layout.binCount);
  }

  track(power: Float32Array, f0?: number): Float32Array {
    if (f0 && this.unvoicedSeconds > 0) return this.noise;
    const tracked = this.tracker.track(power);
    if (this.unvoicedSeconds >= TRUST_SECONDS) {
      this.noise.set(tracked);
      return this.noise;
    }
    const v = vectors();
    if (hasSound(v, v.load(power))) this.unvoicedSeconds += this.layout.hopSeconds;
    const trust = Math.max(LEAST_TRUST, Math.min(1, this.unvoicedSeconds / TRUST_SECONDS) ** 4);
    v.store(this.noise, v.affine(v.load(tracked), trust, TINY));
    return this.noise;
  }

  reset(): void {
    this.tracker.reset();
    this.unvoicedSeconds = 0;
  }
}
