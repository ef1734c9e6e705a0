import type { Vector, Vectors } from '../kernels/vectors.ts';

/** A filter's first taps, last first as `convolve` takes them, from the inverse transform of its conjugate spectrum. */
export function reversedTaps(v: Vectors, mirrored: Vector, count: number): Vector {
  const taps = v.slice(mirrored, v.length(mirrored) - count + 1, count);
  v.place(taps, count - 1, v.slice(mirrored, 0, 1));
  return taps;
}

/** The phase is halved so many times that a short series gives its cosine and sine. */
const HALVINGS = 4;

/**
 * The reversed taps of the filter that has some positive gains in the bins of a transform, and the least delay: its
 * cepstrum lies on one side (Oppenheim and Schafer 2010, section 13.5).
 */
export function minimumPhaseTaps(v: Vectors, gains: Vector, fftSize: number, count: number): Vector {
  const width = fftSize / 2 + 4;
  const cepstrum = v.inverseFft(v.slice(v.slice(v.log(gains), 0, fftSize / 2 + 1), 0, 2 * width));
  const phase = v.slice(v.fft(v.slice(cepstrum, 0, fftSize / 2), fftSize), width, width);
  const angle = v.affine(phase, -2 / 2 ** HALVINGS, 0);
  const square = v.mul(angle, angle);
  let cosine = v.affine(v.mul(square, v.affine(square, 1 / 24, -1 / 2)), 1, 1);
  let sine = v.mul(angle, v.affine(square, -1 / 6, 1));
  for (let doubling = 0; doubling < HALVINGS; doubling++) {
    [cosine, sine] = [v.sub(v.mul(cosine, cosine), v.mul(sine, sine)), v.affine(v.mul(cosine, sine), 2, 0)];
  }
  return reversedTaps(v, v.inverseFft(v.scaleBins(v.concat(cosine, sine), gains, width)), count);
}
