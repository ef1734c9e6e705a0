/** A ratio of powers in decibels. */
export function powerToDb(ratio: number): number {
  return 10 * Math.log10(ratio);
}

/** The ratio of powers that a level stands for. */
export function dbToPower(levelDb: number): number {
  return 10 ** (levelDb / 10);
}

/** The ratio of amplitudes that a level stands for. */
export function dbToAmplitude(levelDb: number): number {
  return 10 ** (levelDb / 20);
}
