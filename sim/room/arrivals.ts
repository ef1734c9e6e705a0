import { makeWindow } from '../../src/dsp/windows.ts';
import { vectors } from '../../src/kernels/vectors.ts';

/** Samples by which a band-limited impulse rings before its time. Responses keep them, so they start this early. */
export const LEAD = 32;
const OVERSAMPLING = 8;

let lowPass: Float32Array | undefined;

/**
 * Impulses at any times, as samples. Each is shared between two points of a finer grid, and one windowed sinc then
 * filters the whole grid, so an impulse costs two additions instead of a filter of its own. The error is below −45 dB.
 */
export class Arrivals {
  private readonly span: number;
  private readonly grid: Float32Array;

  /** `span` is the latest time, in samples, that will be added. */
  constructor(span: number) {
    this.span = span;
    this.grid = new Float32Array((Math.ceil(span) + 4 * LEAD) * OVERSAMPLING);
  }

  add(time: number, amplitude: number): void {
    const place = (time + 2 * LEAD) * OVERSAMPLING;
    const point = place | 0;
    const later = amplitude * (place - point);
    this.grid[point] += amplitude - later;
    this.grid[point + 1] += later;
  }

  /** From `LEAD` samples before time 0 to as many after the span. */
  toSamples(): Float32Array {
    lowPass ??= makeWindow('hann', 2 * LEAD * OVERSAMPLING).map((taper, tap) => {
      const angle = Math.PI * (tap / OVERSAMPLING - LEAD);
      return angle === 0 ? 1 : (taper * Math.sin(angle)) / angle;
    });
    const samples = new Float32Array(Math.ceil(this.span) + 2 * LEAD);
    const v = vectors();
    v.store(
      samples,
      v.polyphase(v.load(this.grid), v.load(lowPass), lowPass.length, 0, OVERSAMPLING, 1, samples.length),
    );
    return samples;
  }
}
