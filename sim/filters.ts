import FFT from 'fft.js';
import type { Block } from '../src/dsp/audio.ts';
import { makeWindow } from '../src/dsp/windows.ts';
import { vectors } from '../src/kernels/vectors.ts';
import type { Complex } from './complex.ts';

/** Longer filters are applied piece by piece. */
const MAX_TAPS = 2 ** 15;
/** The floats of filter spectra that are held at once. */
const MAX_SPECTRA = 2 ** 21;

/**
 * Adds Σ filters[i][j] ∗ inputs[j], `delay` samples late, to each targets[i]; what falls outside it is dropped.
 * The filters are equally long, and so are the inputs.
 */
export function addFiltered(targets: Block, filters: readonly Block[], inputs: Block, delay = 0): void {
  for (let firstTap = 0; firstTap < filters[0][0].length; firstTap += MAX_TAPS) {
    const pieces = filters.map((row) => row.map((taps) => taps.subarray(firstTap, firstTap + MAX_TAPS)));
    const tapCount = pieces[0][0].length;
    const size = 2 ** Math.ceil(Math.log2(Math.max(256, tapCount + Math.min(2 * tapCount, inputs[0].length))));
    const group = Math.ceil(MAX_SPECTRA / (size * inputs.length));
    for (let first = 0; first < targets.length; first += group) {
      const end = first + group;
      overlapSave(targets.slice(first, end), pieces.slice(first, end), inputs, delay + firstTap, size);
    }
  }
}

function overlapSave(targets: Block, filters: readonly Block[], inputs: Block, delay: number, size: number): void {
  const tapCount = filters[0][0].length;
  const width = size / 2 + 4;
  const v = vectors();
  /** The signals' spectra, end to end. `start` may lie before them. */
  const transform = (signals: Block, start: number) => {
    const spectra = v.allocate(2 * width * signals.length);
    signals.forEach((samples, index) => {
      const part = v.load(samples.subarray(Math.max(start, 0), Math.max(start + size, 0)));
      v.place(spectra, 2 * width * index, v.fft(v.slice(part, Math.min(start, 0), size), size));
      v.release(part);
    });
    return spectra;
  };
  // The kernel's product conjugates, which correlates; with the taps reversed, that is a convolution.
  const reversed = filters.flat().map((taps) => taps.toReversed());
  const responses = transform(reversed, 0);

  const hop = size - tapCount + 1;
  const end = Math.min(targets[0].length, delay + inputs[0].length + tapCount - 1);
  for (let start = Math.max(delay, 0); start < end; start += hop) {
    const spectra = transform(inputs, start - delay - tapCount + 1);
    const products = v.adjointProduct(responses, spectra, inputs.length, width);
    targets.forEach((target, index) => {
      const part = target.subarray(start, Math.min(start + hop, end));
      const before = v.load(part);
      v.store(part, v.add(before, v.inverseFft(v.slice(products, 2 * width * index, 2 * width))));
      v.release(before);
    });
    v.release(spectra);
  }
}

/** The power of two, from 32 up, that holds `seconds`. */
export function filterLength(seconds: number, sampleRate: number): number {
  return Math.max(32, 2 ** Math.ceil(Math.log2(seconds * sampleRate)));
}

/** Designs filters of `length` taps, centred on tap length / 2, from their gains at the bins from 0 to length / 2. */
export function filterDesigner(length: number): (gainAt: (bin: number) => Complex) => Float32Array {
  // Flat in its middle half, so that it leaves a short response as it is.
  const taper = makeWindow('hann', length).map((value) => Math.min(1, 2 * value));
  const fft = new FFT(length);
  const [spectrum, response] = [new Float64Array(2 * length), new Float64Array(2 * length)];
  return (gainAt) => {
    for (let bin = 0; bin <= length / 2; bin++) {
      const gain = gainAt(bin);
      spectrum[2 * bin] = gain[0];
      spectrum[2 * bin + 1] = gain[1];
    }
    fft.completeSpectrum(spectrum);
    fft.inverseTransform(response, spectrum);
    return taper.map((weight, tap) => weight * response[2 * ((tap + length / 2) % length)]);
  };
}
