import { bandMask } from '../dsp/phase-transform.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import type { StftLayout } from '../dsp/stft.ts';
import { sumOf } from '../dsp/sums.ts';
import { TINY } from '../kernels/vectors.ts';
import type { Matrix } from '../linalg/matrix.ts';

export const OWN_CHANNEL_SETTINGS = {
  /** A bin is a channel's own where it has this many times the power of the beam's reference channel. */
  dominance: 10,
  /** It counts twice from here on, which a room's notches hardly reach. So a talker is noticed who overlaps with another. */
  clearDominance: 100,
  /** Between the microphones of an array, a room's notches give a channel up to a third of its sound as its own. */
  leastShare: 0.6,
  /** The sound must be this many times the channel's floor, in fourth roots of power, which rises by this factor a second. */
  prominence: 1.3,
  floorRise: 1.15,
  smoothingSeconds: 0.03,
  /** It must last this long, which a knock does not. */
  leastSeconds: 0.03,
};

/**
 * Masks from the channels' levels, for talkers who each have a microphone of their own. A beam towards one of them
 * would remove the others, so this notices a sound that only another channel holds, and mixes the channels instead.
 */
export class OwnChannels {
  private readonly hopSeconds: number;
  private readonly band: Float32Array;
  /** For each channel: its magnitude in the speech band, the part of that which is its own, and its floor. */
  private readonly channels: { all: number; own: number; floor: number }[];
  /** The first frames reach back before the stream, and say nothing of the floor. */
  private readonly fillingFrames: number;
  private frameCount = 0;
  private heardSeconds = 0;

  /** It is given frames `hopSeconds` apart. */
  constructor({ binHz, width, window, sampleRate }: StftLayout, channelCount: number, hopSeconds: number) {
    this.hopSeconds = hopSeconds;
    this.fillingFrames = window.length / sampleRate / hopSeconds + 1;
    this.band = bandMask(binHz, width);
    this.channels = Array.from({ length: channelCount }, () => ({ all: 0, own: 0, floor: Number.POSITIVE_INFINITY }));
  }

  /** Whether a frame has sound that the reference channel lacks. */
  hasOwnSound(frame: Matrix, reference: number): boolean {
    const { v, width } = frame;
    const { dominance, clearDominance, leastShare, prominence, floorRise, smoothingSeconds, leastSeconds } =
      OWN_CHANNEL_SETTINGS;
    const forgetting = smoothingFactor(smoothingSeconds, this.hopSeconds);
    // Fourth roots of the power, so that one strong harmonic in a notch does not decide.
    const magnitudes = v.scaleBins(v.sqrt(v.sqrt(frame.entryPowers())), v.load(this.band), width);
    const limits = [dominance, clearDominance].map((ratio) =>
      v.affine(v.slice(magnitudes, reference * width, width), ratio ** 0.25, 0),
    );
    const isFilled = ++this.frameCount >= this.fillingFrames;
    let isHeard = false;
    this.channels.forEach((channel, index) => {
      const magnitude = v.slice(magnitudes, index * width, width);
      const sum = v.sum(magnitude);
      const level = sum / (1 - forgetting);
      channel.all = forgetting * channel.all + sum;
      channel.own =
        forgetting * channel.own + sumOf(limits.map((limit) => v.dot(magnitude, v.greater(magnitude, limit))));
      if (isFilled) channel.floor = Math.min(channel.floor * floorRise ** this.hopSeconds, level + TINY);
      // A channel that is being faded out pulls its floor down, and must not stand out by its past.
      isHeard ||= channel.own > leastShare * channel.all && Math.min(channel.own, level) > prominence * channel.floor;
    });
    this.heardSeconds = isHeard ? this.heardSeconds + this.hopSeconds : 0;
    return this.heardSeconds > leastSeconds;
  }
}

/** Each channel counts in each bin by its share of the power there, as in an automatic mixer (Dugan 1975). */
export function mixByLevel(frame: Matrix): Matrix {
  const { v, rows, width } = frame;
  const shares = v.scaleBins(frame.entryPowers(), v.div(v.fill(width, 1), v.affine(frame.powers(), 1, TINY)), width);
  return frame.with(v.matrixProduct(v.fill(rows, 1), frame.scaled(shares).data, rows), 1);
}
