import { type Vector, type Vectors, vectors } from '../../src/kernels/vectors.ts';
import { backgroundLead, Features } from '../../src/pitch/robust/features.ts';
import { PitchGrid, robustLayout } from '../../src/pitch/robust/grid.ts';
import { Views } from '../../src/pitch/robust/views.ts';
import { spectraOf } from '../frames.ts';
import { type Take, USUAL_RANGE } from './takes.ts';

/** Every range that is trained on spans as many steps as the usual one, so all share its shapes. */
export const USUAL_GRID = new PitchGrid(USUAL_RANGE);
export const VIEW_STARTS = new Views(robustLayout(USUAL_RANGE), USUAL_GRID).starts;

/** As `BandLevels` has it: about twice the noise. */
const PLAIN_LEVEL = 0.2;

/** A frame's true pitch as a step of the grid. Nothing is asked of one that is `outside` the range or beyond telling. */
export type Label = number | 'unvoiced' | 'outside';

/** Calls `visit` with each key frame of a take as the tracker would see it, its label, and that of the frame before. */
export function describe(
  take: Take,
  visit: (v: Vectors, features: Features, label: Label, between: Label) => void,
): void {
  const layout = robustLayout(take.range);
  const grid = new PitchGrid(take.range);
  const labelOf = (f0 = 0) =>
    f0 === 0 ? 'unvoiced' : f0 < take.range.fmin || f0 > take.range.fmax ? 'outside' : grid.stepOf(f0);
  const keyFrames = spectraOf(take.samples, layout, 'centred');
  const features = new Features(layout, grid);
  for (let heard = 0, key = -backgroundLead(layout, take.live); key < keyFrames.length; heard++, key++) {
    const v = vectors();
    const powerOf = (frame: number) => v.power(v.load(keyFrames[frame]), layout.fftSize);
    if (heard < keyFrames.length) features.background.update(v, powerOf(heard));
    if (key < 0) continue;
    features.describe(v, powerOf(key));
    const mayBeHum =
      take.hasHum && take.f0[2 * key] === 0 && Math.max(...features.bands.levels.subarray(0, 3)) > PLAIN_LEVEL;
    visit(v, features, mayBeHum ? 'outside' : labelOf(take.f0[2 * key]), labelOf(take.f0[2 * key - 1]));
  }
}

/** All of the pitch network's input. */
export function viewsOf(v: Vectors, { frameViews, backgroundViews }: Features): Vector {
  return v.concat(frameViews, v.recall(backgroundViews));
}
