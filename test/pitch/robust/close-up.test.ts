import { expect, it } from 'vitest';
import { sumOf } from '../../../src/dsp/sums.ts';
import { Kept, vectors } from '../../../src/kernels/vectors.ts';
import { CloseUp } from '../../../src/pitch/robust/close-up.ts';
import { robustLayout } from '../../../src/pitch/robust/grid.ts';
import { spectraOf } from '../../../training/frames.ts';

const KEY = 5;
const OFFSETS = Array.from({ length: 31 }, (_, index) => 20 * index - 300);

/** A click's spectrum is flat, at the height of the window where it falls. */
function windowAt(layout, place, length, offset) {
  const click = new Float32Array(3 * KEY * layout.hop);
  click[place * layout.hop + offset] = 1;
  const spectra = spectraOf(click, layout, 'centred').map((spectrum) => new Kept(spectrum));
  const v = vectors();
  return Math.sqrt(v.at(new CloseUp(layout, spectra).power(v, place, length, 64), 30));
}

it.each([
  [60, 448],
  [60, 320],
  [30, 400],
])(
  'with fmin %i Hz, centres a window of %i samples between two key frames, with the noise of one on a key frame',
  (fmin, length) => {
    const layout = robustLayout({ fmin, fmax: 600 });
    const energy = (place) => sumOf(OFFSETS.map((offset) => windowAt(layout, place, length, offset) ** 2));
    expect(Math.abs(energy(KEY + 0.5) / energy(KEY) - 1)).toBeLessThan(0.1);
    const between = (offset) => windowAt(layout, KEY + 0.5, length, offset) / windowAt(layout, KEY + 0.5, length, 0);
    for (const offset of [40, 80, 120]) expect(between(offset)).toBeCloseTo(between(-offset), 2);
    expect(between(length / 4)).toBeGreaterThan(0.3);
    expect(between(length / 4)).toBeLessThan(0.55);
    expect(between(length / 2)).toBeLessThan(0.1);
  },
);
