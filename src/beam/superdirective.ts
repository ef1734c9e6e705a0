import { type ComplexVector, diffuseCoherence, type MicrophoneArray } from '../../arrays/index.ts';
import { dbToPower } from '../dsp/decibels.ts';
import { type Vector, type Vectors, vectors } from '../kernels/vectors.ts';

/** At this floor, the beam tolerates the gain and phase errors of ordinary MEMS microphones. */
const MIN_WHITE_NOISE_GAIN_DB = -10;

/** The diagonal loading is searched between what single precision needs and what makes the beam a delay-and-sum. */
const LOADING = { least: 1e-4, most: 1e4, bisections: 10 };
/** Frequencies designed together, which bounds the memory. */
const WIDTH = 8;

/**
 * For each frequency, the weights w that pass the least diffuse noise in wᴴx while a sound with these `delays`
 * (seconds) comes through unchanged: w ∝ (Γ + μI)⁻¹ d, with the least μ that keeps the white-noise gain at its floor
 * (Cox, Zeskind and Owen 1987).
 */
export function superdirectiveWeights(
  array: MicrophoneArray,
  delays: ArrayLike<number>,
  frequencies: readonly number[],
  minWhiteNoiseGainDb = MIN_WHITE_NOISE_GAIN_DB,
): ComplexVector[] {
  const size = array.microphones.length;
  const coherence = new Float32Array(2 * WIDTH * size * size);
  const steering = new Float32Array(2 * WIDTH * size);
  const solution = new Float32Array(2 * WIDTH * size);
  const weights: ComplexVector[] = [];
  for (let first = 0; first < frequencies.length; first += WIDTH) {
    const group = frequencies.slice(first, first + WIDTH);
    group.forEach((hz, lane) => {
      const matrix = diffuseCoherence(array, hz);
      for (let column = 0; column < size; column++) {
        for (let row = 0; row < size; row++) coherence[2 * WIDTH * (column * size + row) + lane] = matrix[row][column];
        steering[2 * WIDTH * column + lane] = Math.cos(2 * Math.PI * hz * delays[column]);
        steering[2 * WIDTH * column + WIDTH + lane] = -Math.sin(2 * Math.PI * hz * delays[column]);
      }
    });
    const v = vectors();
    v.store(solution, design(v, v.load(coherence), v.load(steering), size, dbToPower(minWhiteNoiseGainDb)));
    const part = (offset: number) =>
      Float64Array.from({ length: size }, (_, row) => solution[2 * WIDTH * row + offset]);
    weights.push(...group.map((_, lane) => ({ re: part(lane), im: part(WIDTH + lane) })));
  }
  return weights;
}

function design(v: Vectors, coherence: Vector, steering: Vector, size: number, minGain: number): Vector {
  const weightsFor = (logLoading: Vector) => {
    const solved = v.choleskySolve(v.cholesky(coherence, size, WIDTH, 0, v.exp(logLoading)), steering, size, WIDTH);
    return v.scaleBins(solved, v.div(v.fill(WIDTH, 1), v.adjointProduct(steering, solved, size, WIDTH)), WIDTH);
  };
  // The white-noise gain 1 / |w|² rises with the loading, so each step lowers the loading wherever the floor still holds.
  const logLoading = v.fill(WIDTH, Math.log(LOADING.most));
  for (let turn = 1; turn <= LOADING.bisections; turn++) {
    const step = Math.log(LOADING.most / LOADING.least) / 2 ** turn;
    const trial = v.affine(logLoading, 1, -step);
    const holds = v.greater(v.fill(WIDTH, 1 / minGain), v.norms(weightsFor(trial), WIDTH));
    v.place(logLoading, 0, v.mix(logLoading, 1, holds, -step));
    v.release(trial);
  }
  return weightsFor(logLoading);
}
