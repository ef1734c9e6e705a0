import { makeWindow } from '../../src/dsp/windows.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { addInto } from '../signals.ts';

/** Samples by which a band-limited impulse rings before its time. Responses keep them, so they start this early. */
export const LEAD = 32;
export const OVERSAMPLING = 8;
/** Within this many samples, a changing delay and gain move in a straight line. */
const GLIDE_SAMPLES = 32;
const CHUNK_SAMPLES = 2 ** 13;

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

/**
 * Adds `signal`, which begins at sample `start`, to `heard`. Each of its samples arrives after its own delay, in
 * samples, which gives the Doppler shift and no comb filtering.
 */
export function glide(
  heard: Float32Array,
  signal: Float32Array,
  start: number,
  wayAt: (index: number) => { delay: number; gain: number },
): void {
  for (let chunk = 0; chunk < signal.length; chunk += CHUNK_SAMPLES) {
    const part = signal.subarray(chunk, chunk + CHUNK_SAMPLES);
    const length = Math.ceil(part.length / GLIDE_SAMPLES) + 1;
    const ways = Array.from({ length }, (_, step) => wayAt(chunk + step * GLIDE_SAMPLES));
    const delays = ways.map(({ delay }) => delay);
    const least = Math.floor(Math.min(...delays));
    const arrivals = new Arrivals(part.length + Math.max(...delays) - least);
    for (let index = 0; index < part.length; index++) {
      const step = Math.floor(index / GLIDE_SAMPLES);
      const share = index / GLIDE_SAMPLES - step;
      const from = ways[step];
      const to = ways[step + 1];
      const delay = from.delay + share * (to.delay - from.delay);
      arrivals.add(index + delay - least, part[index] * (from.gain + share * (to.gain - from.gain)));
    }
    const at = start + chunk + least - LEAD;
    addInto([heard.subarray(Math.max(at, 0))], [arrivals.toSamples().subarray(Math.max(-at, 0))]);
  }
}
