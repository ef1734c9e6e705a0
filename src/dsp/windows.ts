export type WindowName = 'hann' | 'root-hann' | 'hamming' | 'rectangular';

const SHAPES: Record<WindowName, (cosine: number) => number> = {
  hann: (cosine) => 0.5 - 0.5 * cosine,
  'root-hann': (cosine) => Math.sqrt(0.5 - 0.5 * cosine),
  hamming: (cosine) => 0.54 - 0.46 * cosine,
  rectangular: () => 1,
};

/** A periodic window, which peaks at sample length / 2. */
export function makeWindow(name: WindowName, length: number): Float32Array {
  return Float32Array.from({ length }, (_, index) => SHAPES[name](Math.cos((2 * Math.PI * index) / length)));
}

/**
 * Scales `shape` to undo `analysis` exactly when frames `hop` apart are added. The default gives the window of least
 * energy (Griffin and Lim 1984).
 */
export function synthesisWindow(analysis: Float32Array, hop: number, shape = analysis): Float32Array {
  const overlap = new Float64Array(hop);
  for (let index = 0; index < analysis.length; index++) overlap[index % hop] += analysis[index] * shape[index];
  return shape.map((value, index) => value / overlap[index % hop]);
}

/** Hann-shaped taps that sum to 1, for smoothing over `reach` neighbours on each side. */
export function smoothingTaps(reach: number): Float32Array {
  return makeWindow('hann', 2 * reach + 2)
    .slice(1)
    .map((value) => value / (reach + 1));
}
