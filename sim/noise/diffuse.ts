import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import {
  aperture,
  type DiffuseField,
  diffuseCoherence,
  type MicrophoneArray,
  SPEED_OF_SOUND,
} from '../../arrays/index.ts';
import { allocateChannels, type Block } from '../../src/dsp/audio.ts';
import { addFiltered, filterLength, zeroPhaseDesigner } from '../filters.ts';

const MIN_FILTER_SECONDS = 0.03;
/** The filters span this many crossings of the array. */
const CROSSINGS = 8;

/** The samples that `diffuse` uses up: its result is this much shorter than its sources. */
export function mixingLength(array: MicrophoneArray, sampleRate: number): number {
  return filterLength(Math.max(MIN_FILTER_SECONDS, (CROSSINGS * aperture(array)) / SPEED_OF_SOUND), sampleRate);
}

/**
 * Mixes independent signals of one spectrum, one a microphone, into a diffuse field (Habets, Cohen and Gannot 2008).
 * The mixing matrix is the coherence's symmetric square root, which is smooth over frequency and so makes short filters.
 */
export function diffuse(
  sources: Block,
  array: MicrophoneArray,
  sampleRate: number,
  field: DiffuseField,
): Float32Array[] {
  const length = mixingLength(array, sampleRate);
  const binCount = length / 2 + 1;
  const gains = sources.map((_, row) => allocateChannels(row + 1, binCount));
  for (let bin = 0; bin < binCount; bin++) {
    const root = squareRoot(diffuseCoherence(array, (bin * sampleRate) / length, field));
    for (const [row, entries] of gains.entries()) {
      for (let column = 0; column <= row; column++) entries[column][bin] = root.get(row, column);
    }
  }
  const design = zeroPhaseDesigner(length);
  const lower = gains.map((entries) => entries.map(design));
  const filters = lower.map((_, row) => lower.map((_, column) => lower[row][column] ?? lower[column][row]));
  const mixed = allocateChannels(sources.length, sources[0].length - length);
  addFiltered(mixed, filters, sources, -length);
  return mixed;
}

function squareRoot(symmetric: number[][]): Matrix {
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(new Matrix(symmetric), {
    assumeSymmetric: true,
  });
  const roots = realEigenvalues.map((value) => Math.sqrt(Math.max(value, 0)));
  return eigenvectorMatrix.clone().mulRowVector(roots).mmul(eigenvectorMatrix.transpose());
}
