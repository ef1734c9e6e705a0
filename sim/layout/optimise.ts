import { customArray, type MicrophoneArray } from '../../arrays/index.ts';
import { checkChoice } from '../../src/dsp/choices.ts';
import { checkOptions, type OptionNames } from '../../src/dsp/options.ts';
import { Random } from '../../src/dsp/random.ts';
import { checkErrors, type MicrophoneErrors, USUAL_ERRORS } from '../microphone-errors.ts';
import { GOALS, type Goal } from './goals.ts';
import { type Looks, surveyLooks } from './looks.ts';
import {
  largestCircle,
  longerChord,
  type Outline,
  type Point,
  type Region,
  regionOf,
  separation,
  within,
} from './outline.ts';

/** What `optimiseLayout` takes. */
export interface SearchOptions extends Looks {
  /** Microphones, from 2 to 32. */
  count: number;
  outline: Outline;
  /** The least distance between two microphones, in metres; 0.01 by default. */
  spacing?: number;
  /** What is made as high as it can be; `worst-directivity` by default. */
  measure?: Goal;
  /** By default 0.5 dB, 2° and 0.5 mm. */
  microphoneErrors?: MicrophoneErrors;
  /** The layouts that are tried; 2,000 by default. */
  steps?: number;
  /** 1 by default. */
  seed?: number;
  /** Called after each step. */
  onProgress?: () => void;
}

/** The best layout that was found, beside the usual ones. Those may be closer than `spacing`. */
export interface FoundLayout {
  best: MicrophoneArray;
  /** The largest that fits the outline. */
  ring: MicrophoneArray;
  /** Evenly spaced, through the ring's centre from edge to edge. */
  line: MicrophoneArray;
}

const NAMES: OptionNames<SearchOptions> = {
  count: true,
  outline: true,
  spacing: true,
  measure: true,
  microphoneErrors: true,
  steps: true,
  seed: true,
  onProgress: true,
  azimuthRangeDeg: true,
  elevationDeg: true,
};

export const DEFAULT_STEPS = 2000;
export const DEFAULT_GOAL = 'worst-directivity';
const MAX_COUNT = 32;
const MAX_STEPS = 1e6;
const LEAST_SPACING = 0.001;
/** Half the steps go to this many short searches from different starts, and the rest to the best of them. */
const STARTS = 5;
/** Each search narrows its moves, as shares of the outline, and lowers the loss in dB that it accepts. */
const EXPLORING = { moves: [0.4, 0.03], temperaturesDb: [0.03, 0.003] };
const REFINING = { moves: [0.1, 0.002], temperaturesDb: [0.005, 0.0001] };
const PACKING = { attempts: 20, rounds: 300 };

/** Searches by simulated annealing for the flat layout of omni microphones that does best on one measure. */
export function optimiseLayout(options: SearchOptions): FoundLayout {
  checkOptions('optimiseLayout', options, NAMES);
  const {
    count,
    spacing = 0.01,
    measure = DEFAULT_GOAL,
    microphoneErrors = USUAL_ERRORS,
    steps = DEFAULT_STEPS,
  } = options;
  checkChoice('measure', Object.keys(GOALS), measure);
  checkErrors(microphoneErrors);
  checkWhole('count', count, 2, MAX_COUNT);
  checkWhole('steps', steps, 2 * STARTS, MAX_STEPS);
  if (!(spacing >= LEAST_SPACING))
    throw new RangeError(`spacing must be at least ${LEAST_SPACING} m, but is ${spacing}.`);
  const region = regionOf(options.outline);
  const random = new Random(options.seed ?? 1);
  const extent = separation(...region.bounds);
  const fits = (points: Point[]) =>
    points.every((point, index) => points.slice(0, index).every((other) => separation(point, other) >= spacing - 1e-9));
  const scored = (points: Point[]) => {
    const array = { microphones: points.map(([x, y]) => [x, y, 0] as const) };
    return {
      points,
      scoreDb: GOALS[measure].of(surveyLooks(array, options, microphoneErrors, measure.endsWith('rejection'))),
    };
  };

  function anneal(start: Point[], stepCount: number, { moves, temperaturesDb }: typeof EXPLORING) {
    let current = scored(start);
    let best = current;
    for (let step = 0; step < stepCount; step++) {
      const cooled = ([first, last]: number[]) => first * (last / first) ** (step / stepCount);
      const index = Math.floor(random.uniform(0, count));
      const [x, y] = current.points[index].map((value) => value + extent * cooled(moves) * random.normal());
      const points = pushApart(current.points.with(index, within(region, [x, y])), region, spacing, 10);
      const trial = fits(points) ? scored(points) : current;
      if (trial.scoreDb - current.scoreDb > cooled(temperaturesDb) * Math.log(random.uniform())) current = trial;
      if (current.scoreDb > best.scoreDb) best = current;
      options.onProgress?.();
    }
    return best;
  }

  const { ring, line } = usualLayouts(region, count);
  const scattered = Iterator.from(Array(PACKING.attempts))
    .map(() => pushApart(scatter(region, count, random), region, spacing, PACKING.rounds))
    .filter(fits);
  const starts = [...[ring, line].filter(fits), ...scattered.take(STARTS)].slice(0, STARTS);
  if (starts.length === 0) {
    throw new RangeError(
      `${count} microphones ${spacing} m apart could not be fitted into the outline; lower the spacing or the count.`,
    );
  }
  const short = Math.floor(steps / 2 / starts.length);
  const [leader] = starts.map((start) => anneal(start, short, EXPLORING)).sort((a, b) => b.scoreDb - a.scoreDb);
  const { points } = anneal(leader.points, steps - short * starts.length, REFINING);
  const anticlockwise = ([x, y]: Point) => (Math.atan2(y, x) + 2 * Math.PI) % (2 * Math.PI);
  const named = (name: string, microphones: Point[]) => customArray({ name, microphones, unit: 'm' });
  return {
    best: named(
      'optimised',
      points.toSorted((a, b) => anticlockwise(a) - anticlockwise(b)),
    ),
    ring: named('ring', ring),
    line: named('line', line),
  };
}

function usualLayouts(region: Region, count: number): { ring: Point[]; line: Point[] } {
  const { centre, radius } = largestCircle(region);
  const [start, end] = longerChord(region, centre);
  const each = (place: (index: number) => Point) => Array.from({ length: count }, (_, index) => place(index));
  const angle = (index: number) => (2 * Math.PI * index) / count;
  const along = (axis: number, index: number) => start[axis] + ((end[axis] - start[axis]) * index) / (count - 1);
  return {
    ring: each((index) => [centre[0] + radius * Math.cos(angle(index)), centre[1] + radius * Math.sin(angle(index))]),
    line: each((index) => [along(0, index), along(1, index)]),
  };
}

function scatter(region: Region, count: number, random: Random): Point[] {
  const [low, high] = region.bounds;
  return Array.from({ length: count }, () =>
    within(region, [random.uniform(low[0], high[0]), random.uniform(low[1], high[1])]),
  );
}

/** Parts each two that are too near, by a little more than they need, since that may bring them too near to others. */
function pushApart(start: Point[], region: Region, spacing: number, rounds: number): Point[] {
  const points = [...start];
  for (let round = 0, hasMoved = true; round < rounds && hasMoved; round++) {
    hasMoved = false;
    for (let i = 0; i < points.length; i++) {
      for (let j = 0; j < i; j++) {
        const [a, b] = [points[i], points[j]];
        const gap = separation(a, b);
        if (gap >= spacing - 1e-9) continue;
        const angle = gap > 0 ? Math.atan2(a[1] - b[1], a[0] - b[0]) : i + round;
        const [x, y] = [Math.cos(angle), Math.sin(angle)].map((part) => (part * (1.01 * spacing - gap)) / 2);
        points[i] = within(region, [a[0] + x, a[1] + y]);
        points[j] = within(region, [b[0] - x, b[1] - y]);
        hasMoved = true;
      }
    }
  }
  return points;
}

function checkWhole(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, but is ${value}.`);
}
