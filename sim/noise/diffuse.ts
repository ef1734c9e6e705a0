import { aperture, type DiffuseField, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { allocateChannels, type Block } from '../../src/dsp/audio.ts';
import { diffuseCovariance, modesOf } from '../device/fields.ts';
import type { Transducer } from '../device/transducer.ts';
import { addFiltered, filterDesigner, filterLength } from '../filters.ts';

const MIN_FILTER_SECONDS = 0.03;
/** The filters span this many crossings of the array. */
const CROSSINGS = 8;

/** The samples that `diffuse` uses up: its result is this much shorter than its sources. */
export function mixingLength(microphones: readonly Transducer[], sampleRate: number): number {
  const width = aperture({ microphones: microphones.map(({ position }) => position) });
  return filterLength(Math.max(MIN_FILTER_SECONDS, (CROSSINGS * width) / SPEED_OF_SOUND), sampleRate);
}

/**
 * Mixes independent signals of one spectrum, one a microphone, into a diffuse field (Habets, Cohen and Gannot 2008).
 * The mixing matrix is the covariance's Hermitian square root, which is smooth over frequency and so makes short filters.
 */
export function diffuse(
  sources: Block,
  microphones: readonly Transducer[],
  sampleRate: number,
  field: DiffuseField,
): Float32Array[] {
  const length = mixingLength(microphones, sampleRate);
  const binCount = length / 2 + 1;
  const lower = sources.map((_, row) => allocateChannels(row + 1, 2 * binCount));
  for (let bin = 0; bin < binCount; bin++) {
    const modes = modesOf(diffuseCovariance(microphones, (bin * sampleRate) / length, field));
    for (const { power, re, im } of modes) {
      const root = Math.sqrt(power);
      for (let i = 0; i < lower.length; i++) {
        for (let j = 0; j <= i; j++) {
          lower[i][j][2 * bin] += root * (re[i] * re[j] + im[i] * im[j]);
          lower[i][j][2 * bin + 1] += root * (im[i] * re[j] - re[i] * im[j]);
        }
      }
    }
  }
  const design = filterDesigner(length);
  const filterOf = (i: number, j: number) => {
    const [gains, sign] = j <= i ? [lower[i][j], 1] : [lower[j][i], -1];
    return design((bin) => [gains[2 * bin], sign * gains[2 * bin + 1]]);
  };
  const filters = lower.map((_, i) => lower.map((_, j) => filterOf(i, j)));
  const mixed = allocateChannels(sources.length, sources[0].length - length);
  addFiltered(mixed, filters, sources, -length);
  return mixed;
}
