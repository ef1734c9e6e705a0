import type { Audio } from '../../src/dsp/audio.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import { checkOptions } from '../../src/dsp/options.ts';
import { estoi, pitchErrors } from '../../src/metrics/index.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { locate } from '../../src/pipeline/locate.ts';
import { trackPitch } from '../../src/pipeline/pitch.ts';
import { USUAL_ERRORS } from '../microphone-errors.ts';
import { checkCost } from '../scene/cost.ts';
import { PLACEMENT_KEYS } from '../scene/placement.ts';
import { planScene, routesOf } from '../scene/plan.ts';
import type { Scene } from '../scene/scene.ts';
import { type Simulation, simulate } from '../scene/simulate.ts';
import { combine, meanPower } from '../signals.ts';
import { directionErrorDeg } from './ambiguity.ts';
import { type Estimate, estimate } from './interval.ts';
import { type Looks, sectorOf } from './looks.ts';

/** How the default pipeline does with one layout. */
export interface LayoutScores<Value = Estimate> {
  /** What the adaptive beam adds to the SNR of microphone 0. */
  snrGainDb: Value;
  /** The intelligibility of the enhanced speech, from 0 to 1. */
  estoi: Value;
  /** The share of voiced frames whose pitch is more than 10 % off. */
  grossErrorRate: Value;
  /** In azimuth, with a mirror image counted as right. Only for one talker at rest. */
  directionErrorDeg: Value;
}

/** What `compareLayouts` takes. */
export interface ComparisonOptions extends Looks {
  /**
   * Its own array is ignored. By default a meeting room with babble, and microphones with ordinary errors. The trials
   * take those of a list in turn.
   */
  scene?: Omit<Scene, 'array'> | readonly Omit<Scene, 'array'>[];
  /** Each has another seed and, for a lone talker without a place, another azimuth. From 4 to 1,000; 8 by default. */
  trials?: number;
  /** Called after each layout's trial. */
  onProgress?: () => void;
}

export const DEFAULT_TRIALS = 8;
export const MAX_TRIALS = 1000;

const DEFAULT_SCENE = {
  seconds: 6,
  room: { size: [6, 5, 3], rt60: 0.4 },
  noises: [
    { kind: 'babble', snrDb: 0 },
    { field: 'sensor', snrDb: 30 },
  ],
  microphoneErrors: USUAL_ERRORS,
} as const;

/** Runs the same scenes on each layout, and scores `enhance`, `trackPitch` and `locate` with their defaults. */
export function compareLayouts(arrays: readonly Scene['array'][], options: ComparisonOptions = {}): LayoutScores[] {
  checkOptions('compareLayouts', options, {
    scene: true,
    trials: true,
    onProgress: true,
    azimuthRangeDeg: true,
    elevationDeg: true,
  });
  return checkedScenes(arrays, options).map((variations) => {
    const scores = variations.map((variation) => {
      const score = scoreTrial(simulate(variation));
      options.onProgress?.();
      return score;
    });
    const over = (name: keyof LayoutScores) => estimate(scores.map((score) => score[name]));
    return {
      snrGainDb: over('snrGainDb'),
      estoi: over('estoi'),
      grossErrorRate: over('grossErrorRate'),
      directionErrorDeg: over('directionErrorDeg'),
    };
  });
}

/** Each layout's trials. All are checked before any is rendered. */
export function checkedScenes(
  arrays: readonly Scene['array'][],
  { scene = DEFAULT_SCENE, trials = DEFAULT_TRIALS, ...looks }: ComparisonOptions,
): Scene[][] {
  if (!Number.isInteger(trials) || trials < 4 || trials > MAX_TRIALS) {
    throw new RangeError(`trials must be a whole number from 4 to ${MAX_TRIALS}, but is ${trials}.`);
  }
  const scenes = [scene].flat();
  return arrays.map((array) =>
    Array.from({ length: trials }, (_, trial) =>
      vary({ ...scenes[trial % scenes.length], array }, trial, looks, arrays.length > 1),
    ),
  );
}

function vary(scene: Scene, trial: number, looks: Looks, isCompared: boolean): Scene {
  const plan = planScene(scene);
  checkCost(plan);
  if (isCompared && routesOf(plan).some((route) => 'rir' in route)) {
    throw new RangeError('A measured rir belongs to one layout; to compare several, give the scene a room instead.');
  }
  const [talker = {}, ...others] = scene.talkers ?? [];
  const isFree = others.length === 0 && PLACEMENT_KEYS.every((key) => talker[key] === undefined);
  const { from, span } = sectorOf(looks);
  // Steps of the golden angle cover the circle evenly, and favour no ring's symmetry.
  const azimuthDeg = (from + (((60 + 137.5 * trial) % 360) * span) / 360) % 360;
  return {
    ...scene,
    seed: (plan.seed + trial) % 2 ** 32,
    ...(isFree && { talkers: [{ ...talker, azimuthDeg, elevationDeg: looks.elevationDeg }] }),
  };
}

function scoreTrial(simulation: Simulation): LayoutScores<number> {
  const { mixture, dry, pitch, array, talkers } = simulation;
  const { direction, directions } = talkers[0];
  const truth = talkers.length === 1 && !directions && array.microphones.length > 1 ? direction : undefined;
  return {
    snrGainDb: snrGainDb(simulation),
    estoi: estoi(dry.channels[0], enhance(mixture, { array }).channels[0], mixture.sampleRate),
    grossErrorRate: pitchErrors(trackPitch(mixture, { array }), pitch).grossErrorRate,
    directionErrorDeg: truth ? directionErrorDeg(array, locate(mixture, { array }), truth) : NaN,
  };
}

/**
 * An adaptive beam cannot be run on speech and noise apart. So it is run again with the noise inverted: the outputs'
 * sum is the speech and their difference the noise.
 */
function snrGainDb({ mixture, speech, noise, echo, array }: Simulation): number {
  const unwanted = echo ? combine(noise.channels, echo.channels, 1) : noise.channels;
  const noisePower = meanPower(unwanted.slice(0, 1));
  if (noisePower === 0) return NaN;
  const beam = (audio: Audio) => enhance(audio, { array, beamOnly: true }).channels;
  const plus = beam(mixture);
  const minus = beam({ sampleRate: mixture.sampleRate, channels: combine(speech.channels, unwanted, -1) });
  const after = meanPower(combine(plus, minus, 1)) / meanPower(combine(plus, minus, -1));
  return powerToDb(after / (meanPower(speech.channels.slice(0, 1)) / noisePower));
}
