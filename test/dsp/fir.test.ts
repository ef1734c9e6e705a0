import { expect, it } from 'vitest';
import { minimumPhaseTaps } from '../../src/dsp/fir.ts';
import { vectors } from '../../src/kernels/vectors.ts';

it('finds the filter of minimum phase among those with some gains', () => {
  // These are the gains of the taps [0.5, 1] too, which come later.
  const gains = new Float32Array(132).map((_, bin) => Math.sqrt(1.25 + Math.cos((2 * Math.PI * bin) / 256)));
  const v = vectors();
  const taps = Array.from(v.view(minimumPhaseTaps(v, v.load(gains), 256, 4), 4));
  expect(taps).toEqual([0, 0, 0.5, 1].map((tap) => expect.closeTo(tap, 4)));
});
