import type { FramerOptions } from '../src/dsp/framer.ts';
import { sink } from '../src/dsp/stage.ts';
import { type Spectra, Stft, type StftLayout } from '../src/dsp/stft.ts';
import type { Vector, Vectors } from '../src/kernels/vectors.ts';

/** Every frame's spectrum. */
export function spectraOf(samples: Float32Array, layout: StftLayout, alignment: FramerOptions['alignment']): Spectra[] {
  const spectra: Spectra[] = [];
  const collect = sink<Spectra>((spectrum) => spectra.push(spectrum.slice()));
  const stft = new Stft(layout, 1, alignment, collect);
  stft.push([samples]);
  stft.flush();
  return spectra;
}

/** Keeps a vector beyond its step. */
export function copyOf(v: Vectors, x: Vector): Float32Array {
  const values = new Float32Array(v.length(x));
  v.store(values, x);
  return values;
}
