import { powerToDb } from '../dsp/decibels.ts';
import { TINY } from '../kernels/vectors.ts';

/** ITU-R BS.1770 gives its filters at 48 kHz. These analogue prototypes have those coefficients at that rate. */
const SHELF = { hertz: 1681.9745, q: 0.70717524, gainDb: 3.9998439, bandExponent: 0.49966677 };
const HIGH_PASS = { hertz: 38.135471, q: 0.50032704 };

/** With it, a sine of 997 Hz at full scale reads −3.01 LUFS. */
const OFFSET_DB = -0.691;
const [BLOCK_SECONDS, BLOCK_STEP_SECONDS] = [0.4, 0.1];
const RELATIVE_GATE = 0.1;

/** BS.1770's model of the head and the ear: a shelf of 4 dB, and a high-pass filter. */
export class KWeighting {
  private readonly shelf: Biquad;
  private readonly highPass: Biquad;

  constructor(sampleRate: number) {
    const high = 10 ** (SHELF.gainDb / 20);
    const shelfPoles = bilinear(1, 1, SHELF, sampleRate);
    this.shelf = new Biquad(bilinear(high, high ** SHELF.bandExponent, SHELF, sampleRate), shelfPoles);
    const poles = bilinear(1, 1, HIGH_PASS, sampleRate);
    this.highPass = new Biquad([poles[0], -2 * poles[0], poles[0]], poles);
  }

  /** The sum of the squares of the next samples, weighted. */
  energyOf(samples: Float32Array): number {
    let energy = 0;
    // The offset, which the high-pass filter removes, keeps silence clear of denormals.
    for (let i = 0; i < samples.length; i++) energy += this.highPass.next(this.shelf.next(samples[i] + TINY)) ** 2;
    return energy;
  }
}

/**
 * The gated loudness in LUFS of K-weighted powers that are `hopSeconds` apart. The absolute gate is left out: it
 * would make the result depend on the input's level, and after levelling the relative gate lies far above it.
 */
export function gatedLoudness(powers: readonly number[], hopSeconds: number): number {
  const length = Math.min(powers.length, Math.round(BLOCK_SECONDS / hopSeconds));
  const step = Math.round(BLOCK_STEP_SECONDS / hopSeconds);
  const blocks: number[] = [];
  for (let end = powers.length; end >= length; end -= step) blocks.push(mean(powers, end - length, end));
  const gate = RELATIVE_GATE * mean(blocks);
  return OFFSET_DB + powerToDb(mean(blocks.filter((power) => power >= gate)));
}

export function mean(values: readonly number[], start = 0, end = values.length): number {
  let sum = 0;
  for (let index = start; index < end; index++) sum += values[index];
  return sum / (end - start);
}

/** The bilinear transform of high × s² + band × s / q + 1, with s in units of the corner frequency. */
function bilinear(high: number, band: number, { hertz, q }: typeof HIGH_PASS, sampleRate: number): number[] {
  const k = Math.tan((Math.PI * hertz) / sampleRate);
  return [high + (band * k) / q + k * k, 2 * (k * k - high), high - (band * k) / q + k * k];
}

/** In the second direct form, transposed. */
class Biquad {
  private readonly b: number[];
  private readonly a: number[];
  private readonly state = new Float64Array(2);

  constructor(numerator: number[], denominator: number[]) {
    [this.b, this.a] = [numerator, denominator].map((terms) => terms.map((term) => term / denominator[0]));
  }

  next(x: number): number {
    const { a, b, state } = this;
    const y = b[0] * x + state[0];
    state[0] = b[1] * x - a[1] * y + state[1];
    state[1] = b[2] * x - a[2] * y;
    return y;
  }
}
