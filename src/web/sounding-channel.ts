import type { Block } from '../dsp/audio.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, vectors } from '../kernels/vectors.ts';

/** A channel is taken within 20 dB of the loudest, and left at 26 dB under it. A dead one is left in about 0.6 s. */
const CHOICE = { takenShare: 0.01, keptShare: 0.0025, averageSeconds: 0.1 };
/** A block with more energy holds something that is not sound. */
const MAX_ENERGY = 1e20;

/** The first channel that has sound, untouched. It fades from one to another within a block. */
export class SoundingChannel {
  private readonly sampleRate: number;
  private powers: number[] = [];
  private chosen = 0;
  private samples = new Float32Array(0);

  constructor(sampleRate: number) {
    this.sampleRate = sampleRate;
  }

  /** The result is reused. With no channel it is silence, as is a block that is not sound. */
  take(channels: Block, length: number): Float32Array {
    if (this.samples.length !== length) this.samples = new Float32Array(length);
    if (channels.length === 0) return this.samples.fill(0);
    const isNew = channels.length !== this.powers.length;
    if (isNew) this.powers = channels.map(() => 0);
    const before = this.chosen;
    this.choose(channels);
    const { samples, chosen } = this;
    samples.set(channels[chosen]);
    if (!isNew && chosen !== before) {
      for (let index = 0; index < length; index++) {
        samples[index] += (1 - index / length) * (channels[before][index] - samples[index]);
      }
    }
    return energyOf(samples) < MAX_ENERGY ? samples : samples.fill(0);
  }

  private choose(channels: Block): void {
    const { powers } = this;
    const kept = smoothingFactor(CHOICE.averageSeconds, this.samples.length / this.sampleRate);
    let loudest = 0;
    for (let channel = 0; channel < channels.length; channel++) {
      const energy = energyOf(channels[channel]);
      powers[channel] = kept * powers[channel] + (energy < MAX_ENERGY ? energy : 0) + TINY;
      loudest = Math.max(loudest, powers[channel]);
    }
    let channel = 0;
    while (powers[channel] < loudest * (channel === this.chosen ? CHOICE.keptShare : CHOICE.takenShare)) channel++;
    this.chosen = channel;
  }
}

/** Without the offset, at which a dead channel may be stuck. */
function energyOf(samples: Float32Array): number {
  const v = vectors();
  const loaded = v.load(samples);
  const centred = v.affine(loaded, 1, -v.sum(loaded) / samples.length);
  return v.dot(centred, centred);
}
