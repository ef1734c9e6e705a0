import { directionTo, dot, type Position, SPEED_OF_SOUND, translate } from '../../arrays/index.ts';
import type { Vectors } from '../kernels/vectors.ts';
import { type Aperture, pairsOf } from './aperture.ts';
import { type ArrayFrame, frameOf } from './array-frame.ts';
import type { Correlations } from './correlations.ts';

/** A direction, with what the array cannot tell about it. */
export interface Bearing {
  /** Anticlockwise from +x towards +y, from 0 to 360. */
  azimuthDeg: number;
  /** Up from the x-y plane. A level line of microphones cannot tell it, and leaves it out. */
  elevationDeg?: number;
  /**
   * `mirror`: the microphones lie in a plane, and the mirror image in that plane fits as well.
   * `cone`: they lie on a line, and so does every direction at the same angle to that line.
   */
  ambiguity: 'none' | 'mirror' | 'cone';
  /** The direction on the other side of that plane or line. */
  mirror?: { azimuthDeg: number; elevationDeg?: number };
}

const AMBIGUITIES = { 1: 'cone', 2: 'mirror', 3: 'none' } as const;
/** The coarse grid has this many steps in a beam's width, and no step larger than 10 degrees. */
const GRID = { stepsPerBeam: 2, maxStep: Math.PI / 18 };
/** Radians: about 0.03 degrees. */
const FINEST_STEP = 5e-4;

/**
 * Finds the direction whose time differences pick the most from the pairs' correlations: first on a grid, then by
 * climbing. A direction is a turn about the frame's third axis and a tilt towards it, in radians.
 */
export class DirectionSearch {
  private readonly correlations: Correlations;
  /** The mean of the pairs' correlations in the direction last found. */
  score = 0;
  private readonly frame: ArrayFrame;
  /** For each pair that is used: its index, and the seconds that sound from along each axis takes from first to second. */
  private readonly baselines: { pair: number; seconds: number[] }[];
  private readonly step: number;
  private readonly grid: { turn: number; tilt: number }[] = [];
  /** For each pair, a row of the places in the correlations at which the grid's directions stand. */
  private readonly positions: Float32Array;

  /** At least two of the aperture's microphones must be `used`. */
  constructor({ microphones, spanSeconds, highHz }: Aperture, used: readonly boolean[], correlations: Correlations) {
    this.correlations = correlations;
    this.frame = frameOf(microphones.filter((_, index) => used[index]));
    this.baselines = pairsOf(microphones.length).flatMap(([first, second], pair) => {
      const baseline = translate(microphones[first], microphones[second], -1);
      const seconds = this.frame.axes.map((axis) => dot(baseline, axis) / SPEED_OF_SOUND);
      return used[first] && used[second] ? [{ pair, seconds }] : [];
    });
    this.step = Math.min(GRID.maxStep, 1 / (GRID.stepsPerBeam * spanSeconds * highHz));
    this.fillGrid();
    this.positions = new Float32Array(this.baselines.length * this.grid.length);
    this.grid.forEach(({ turn, tilt }, column) => {
      this.forEachPair(turn, tilt, (position, row) => {
        this.positions[row * this.grid.length + column] = position;
      });
    });
  }

  find(v: Vectors): Bearing {
    const pairCount = this.baselines.length;
    const picked = v.interpolate(v.load(this.correlations.values), v.load(this.positions));
    let { turn, tilt } = this.grid[v.argmax(v.matrixProduct(v.fill(pairCount, 1), picked, pairCount))];
    this.score = this.scoreOf(turn, tilt);
    const moveCount = this.frame.dimensions === 1 ? 2 : 4;
    for (let step = this.step / 2; step > FINEST_STEP; ) {
      const before = this.score;
      for (let move = 0; move < moveCount; move++) {
        const signed = move % 2 === 0 ? step : -step;
        const nextTurn = move < 2 ? turn + signed / Math.max(Math.abs(Math.cos(tilt)), this.step) : turn;
        const nextTilt = move < 2 ? tilt : tilt + signed;
        const score = this.scoreOf(nextTurn, nextTilt);
        if (score > this.score) [this.score, turn, tilt] = [score, nextTurn, nextTilt];
      }
      if (this.score === before) step /= 2;
    }
    return this.bearingOf(turn, tilt);
  }

  private fillGrid(): void {
    const { dimensions } = this.frame;
    const top = dimensions === 1 ? 0 : Math.floor(Math.PI / 2 / this.step);
    const arc = dimensions === 1 ? Math.PI : 2 * Math.PI;
    // Half a step keeps the grid off a plane or a line's ends, where both sides fit alike and the climb would stall.
    for (let ring = dimensions === 3 ? -top : 0; ring < Math.max(1, top); ring++) {
      const tilt = dimensions === 1 ? 0 : (ring + 0.5) * this.step;
      const count = Math.ceil((arc * Math.cos(tilt)) / this.step);
      for (let index = 0; index < count; index++) this.grid.push({ turn: (arc * (index + 0.5)) / count, tilt });
    }
  }

  private forEachPair(turn: number, tilt: number, visit: (position: number, row: number) => void): void {
    const [a, b, c] = partsOf(turn, tilt);
    for (let row = 0; row < this.baselines.length; row++) {
      const { pair, seconds } = this.baselines[row];
      visit(this.correlations.position(pair, a * seconds[0] + b * seconds[1] + c * seconds[2]), row);
    }
  }

  private scoreOf(turn: number, tilt: number): number {
    let sum = 0;
    this.forEachPair(turn, tilt, (position) => {
      sum += this.correlations.at(position);
    });
    return sum / this.baselines.length;
  }

  private bearingOf(turn: number, tilt: number): Bearing {
    const { dimensions, axes } = this.frame;
    const parts = partsOf(turn, tilt);
    const isLevelLine = dimensions === 1 && Math.abs(axes[0][2]) < FINEST_STEP;
    const onSide = (sign: number) => {
      const sided = parts.map((part, index) => (index === dimensions ? sign * Math.abs(part) : part));
      const towards = axes.reduce<Position>((sum, axis, index) => translate(sum, axis, sided[index]), [0, 0, 0]);
      const { azimuthDeg, elevationDeg } = directionTo([0, 0, 0], towards);
      return isLevelLine ? { azimuthDeg } : { azimuthDeg, elevationDeg };
    };
    return { ...onSide(1), ambiguity: AMBIGUITIES[dimensions], ...(dimensions < 3 && { mirror: onSide(-1) }) };
  }
}

function partsOf(turn: number, tilt: number): Position {
  return [Math.cos(turn) * Math.cos(tilt), Math.sin(turn) * Math.cos(tilt), Math.sin(tilt)];
}
