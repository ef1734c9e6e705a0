import { Stft } from '../../src/dsp/stft.js';
import type { Vectors } from '../../src/kernels/vectors.js';
import { FeatureStage, type Features } from '../../src/pitch/robust/features.js';
import { PitchGrid, robustLayout } from '../../src/pitch/robust/grid.js';
import { Views } from '../../src/pitch/robust/views.js';
import { type Take, USUAL_RANGE } from './takes.js';

/** Every range that is trained on spans as many steps as the usual one, so all share its shapes. */
export const USUAL_GRID = new PitchGrid(USUAL_RANGE);
export const VIEW_STARTS = new Views(robustLayout(USUAL_RANGE), USUAL_GRID).starts;

/** A frame's true pitch as a step of the grid. Nothing is asked of a frame whose pitch lies outside the range. */
export type Label = number | 'unvoiced' | 'outside';

/** Calls `visit` with each frame of a take, as the tracker would see it. */
export function describe(take: Take, visit: (v: Vectors, features: Features, label: Label) => void): void {
  const layout = robustLayout(take.range);
  const grid = new PitchGrid(take.range);
  const labelOf = (f0: number) =>
    f0 === 0 ? 'unvoiced' : f0 < take.range.fmin || f0 > take.range.fmax ? 'outside' : grid.stepOf(f0);
  let frame = 0;
  const stage = new FeatureStage(layout, grid, take.live, (v, features) => {
    visit(v, features, labelOf(take.f0[frame++]));
    return false;
  });
  const stft = new Stft(layout, 1, 'centred', stage);
  stft.push([take.samples]);
  stft.flush();
}
