import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Block, StreamFormat } from './audio.ts';
import { parabolicOffset } from './parabola.ts';
import { bandMask } from './phase-transform.ts';
import { Resampler } from './resampler.ts';
import { SampleQueue } from './sample-queue.ts';
import { sink } from './stage.ts';

/** Long lags are searched at this rate. It holds the strong part of speech, and places a peak to a tenth of a millisecond. */
export const LAG_RATE = 4000;
const LAG_BAND = { lowHz: 150, highHz: 1800 };
/** A peak's flanks begin this far from it. */
const FLANK_GAP = 20;
const RESAMPLER_REACH = 4;

/** The recent past of a stream at `LAG_RATE`. */
export class LowRateQueue extends SampleQueue {
  private readonly resampler: Resampler;

  constructor({ sampleRate, channelCount }: StreamFormat, seconds: number) {
    super(channelCount, seconds * LAG_RATE);
    const options = { channelCount, fromRate: sampleRate, toRate: LAG_RATE, reach: RESAMPLER_REACH };
    this.resampler = new Resampler(
      options,
      sink((block) => this.add(block)),
    );
  }

  /** Takes a block at the stream's own rate. */
  push(block: Block): void {
    this.resampler.push(block);
  }

  override reset(position = 0): void {
    super.reset(position);
    this.resampler.reset();
  }
}

/** The bins of a transform at `LAG_RATE` that are worth correlating. */
export function lagBand(fftSize: number): Float32Array {
  return bandMask(LAG_RATE / fftSize, fftSize / 2 + 4, LAG_BAND);
}

/** A correlation's highest peak or trough. */
export interface Peak {
  /** Its index, with a fraction. */
  place: number;
  /** Its height over the RMS of the correlation, as a whole or around it: chance is higher where two bursts overlap. */
  prominence: number;
}

/** The RMS around the peak is taken over `flankLength` lags to each side. */
export function highestPeak(v: Vectors, correlation: Vector, flankLength: number): Peak {
  const heights = v.abs(correlation);
  const count = v.length(heights);
  const index = v.argmax(heights);
  const height = v.at(heights, index);
  const sign = Math.sign(v.at(correlation, index));
  const isInside = index > 0 && index < count - 1;
  const fraction = isInside
    ? parabolicOffset(sign * v.at(correlation, index - 1), height, sign * v.at(correlation, index + 1))
    : 0;
  const side = (start: number) => v.slice(heights, start, flankLength);
  const flanks = v.concat(side(index - FLANK_GAP - flankLength), side(index + FLANK_GAP));
  const flankCount =
    Math.min(flankLength, Math.max(0, index - FLANK_GAP)) +
    Math.min(flankLength, Math.max(0, count - index - FLANK_GAP));
  const power = Math.max(v.dot(heights, heights) / count, v.dot(flanks, flanks) / Math.max(1, flankCount));
  return { place: index + fraction, prominence: height / Math.sqrt(power + TINY) };
}
