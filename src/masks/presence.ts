// Masks that follow from power alone. Each takes and gives rows of bins, a row for each frame.
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

export const PRESENCE_SETTINGS = {
  /** The SNR above 1 at which a bin counts half: noise alone seldom gets there. */
  halfSnr: 3,
  /** The past against which an onset stands out: about as long as the direct sound is alone. */
  onsetSeconds: 0.03,
  /** Even noise counts a little, so that a talker whom the beam misses can still be found. */
  leastSpeech: 0.01,
  /** Of the input's power, which is added to the beam's so that a beam cannot teach itself its own null. */
  inputShare: 0.02,
};

/** From 0 to 1: how far each bin stands above the noise. */
export function presence(v: Vectors, snr: Vector): Vector {
  const excess = v.clamp(v.affine(snr, 1, -1), 0, Number.POSITIVE_INFINITY);
  return v.div(excess, v.affine(excess, 1, PRESENCE_SETTINGS.halfSnr));
}

/** Near 1 at an onset, 1/2 in a steady sound, and near 0 in a decay. `past` is the recent power, and is brought up to date. */
export function onsets(v: Vectors, power: Vector, past: Float32Array, hopSeconds: number): Vector {
  const forgetting = smoothingFactor(PRESENCE_SETTINGS.onsetSeconds, hopSeconds);
  const before = v.allocate(v.length(power));
  let recent = v.load(past);
  for (let start = 0; start < v.length(power); start += past.length) {
    v.place(before, start, recent);
    recent = v.mix(recent, forgetting, v.slice(power, start, past.length), 1 - forgetting);
  }
  v.store(past, v.affine(recent, 1, TINY));
  return v.affine(v.div(power, v.affine(v.add(power, before), 1, TINY)), 1, 1e-3);
}

/** How much each bin tells of where the talker is: it stands above the noise, and its reverberation has not yet come. */
export function speechMask(v: Vectors, snr: Vector, onset: Vector): Vector {
  return v.affine(v.mul(v.mul(presence(v, snr), onset), v.mul(onset, onset)), 1, PRESENCE_SETTINGS.leastSpeech);
}

/**
 * Each bin counts as noise inversely to the speech's power in it, which is the maximum-likelihood weighting for a talker
 * of changing power (Cho, Lee and Park 2019). It needs no voice detector. Digital silence counts for nothing.
 */
export function noiseMask(v: Vectors, speechPower: Vector, inputPower: Vector, width: number): Vector {
  const power = smoothFrames(v, v.mix(speechPower, 1, inputPower, PRESENCE_SETTINGS.inputShare), width);
  return v.div(v.greater(inputPower, v.fill(v.length(power), TINY)), v.affine(power, 1, TINY));
}

/** From 0 to 1: how far a talker's power has `margin` times that of the others, who with them make up `total`. */
export function dominance(v: Vectors, power: Vector, total: Vector, margin: number): Vector {
  return v.expWithin(v.affine(v.logAffine(v.div(power, v.affine(total, 1, TINY)), 1, 1e-9), margin, 0), -20, 0);
}

/** Averages each row with the one before and the one after. The first and the last stand in for what they lack. */
export function smoothFrames(v: Vectors, rows: Vector, width: number): Vector {
  const length = v.length(rows);
  const [before, after] = [v.slice(rows, -width, length), v.slice(rows, width, length)];
  v.place(before, 0, v.slice(rows, 0, width));
  v.place(after, length - width, v.slice(rows, length - width, width));
  return v.mix(rows, 0.5, v.add(before, after), 0.25);
}
