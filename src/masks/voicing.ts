import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { Band } from './signatures.ts';

export const VOICING_SETTINGS = {
  /** Harmonics are clearest below this. */
  topHz: 1600,
  fmin: 70,
  fmax: 500,
};

/**
 * The most harmonic frames of a segment, from rows of its SNR: how well the ripple of their log spectra correlates with
 * a cosine at the best pitch (the cepstral peak). It tells a voice from clatter and from a machine.
 */
export function voicing(v: Vectors, snr: Vector, { first, width, binHz }: Band): number {
  const { topHz, fmin, fmax } = VOICING_SETTINGS;
  const count = Math.min(width, Math.round(topHz / binHz) - first);
  const size = 2 ** Math.ceil(Math.log2(4 * (first + count)));
  const [shortest, longest] = [fmax, fmin].map((hz) => Math.min(size, Math.round((2 * size * binHz) / hz)));
  const envelopeTaps = v.load(smoothingTaps(Math.round(fmax / 2 / binHz)));
  const peaks = Array.from({ length: v.length(snr) / width }, (_, frame) => {
    const level = v.logAffine(v.slice(snr, frame * width, count), 1, 1);
    const ripple = v.sub(level, v.smooth(level, envelopeTaps));
    const cepstrum = v.cosineTransform(v.slice(ripple, -first, size + 1));
    return (
      v.maximum(v.slice(cepstrum, shortest, longest - shortest)) / Math.sqrt(2 * count * v.dot(ripple, ripple) + TINY)
    );
  }).sort((a, b) => b - a);
  return (peaks[0] + peaks[1] + peaks[2]) / 3;
}
