import { expect, it } from 'vitest';
import { sink } from '../../../src/dsp/stage.ts';
import { Stft } from '../../../src/dsp/stft.ts';
import { makeWindow } from '../../../src/dsp/windows.ts';
import { vectors } from '../../../src/kernels/vectors.ts';
import { robustLayout } from '../../../src/pitch/robust/grid.ts';
import { Narrowing } from '../../../src/pitch/robust/narrowing.ts';

const FRAME = 10;

/** A click's spectrum is flat, at the height of the window where it falls. */
function windowAt(layout, narrowing, offset) {
  const heights = [];
  const measure = (spectrum) => {
    const v = vectors();
    heights.push(Math.sqrt(v.at(narrowing.power(v, v.load(spectrum), layout.width), 100)));
  };
  const click = new Float32Array(3 * FRAME * layout.hop);
  click[FRAME * layout.hop + offset] = 1;
  new Stft(layout, 1, 'centred', sink(measure)).push([click]);
  return heights[FRAME];
}

it.each([
  [60, 448],
  [60, 384],
  [60, 320],
  [30, 320],
])('with fmin %i Hz, imitates a Hann window of %i samples that keeps the power of noise', (fmin, length) => {
  const layout = robustLayout({ fmin, fmax: 600 });
  const narrowing = new Narrowing(layout, layout.window.length, length);
  const hann = makeWindow('hann', length);
  const scale = Math.sqrt(layout.window.length / length);
  for (let offset = -220; offset <= 220; offset += 20) {
    expect(Math.abs(windowAt(layout, narrowing, offset) / scale - (hann[length / 2 + offset] ?? 0))).toBeLessThan(0.1);
  }
});
