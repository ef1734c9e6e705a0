/** The light tracker's constants. Those with no reason were chosen on 21 talkers of LibriSpeech and speechocean762. */
export const LIGHT = {
  /** The harmonics that tell the pitch lie under 4 kHz. */
  sampleRate: 8000,
  /** Samples to each side of the resampler's filter: 1 ms. */
  resamplerReach: 8,
  /** The longest holds 3.3 periods of 55 Hz. Half of it and one frame of look-ahead are most of the latency. */
  windowSeconds: [0.06, 0.04, 0.02],
  /** Each pitch is judged in a window of about this many periods. */
  periodsPerWindow: 6,
  /** Pitches of the grid to the octave. */
  stepsPerOctave: 36,
  /** The ERB scale's slope falls as 1 / (hertz + this) (Glasberg and Moore 1990). */
  erbCornerHz: 229,
  /** The autocorrelation's weight in the salience, beside 1 for the harmonics. */
  correlationWeight: 0.4,
  /** What the path pays, in units of salience, for moving by an octave, and the most that it pays for any leap. */
  octaveCost: 1,
  leapCost: 0.4,
  /** The period is sought within this share of the grid's pitch, or within half the longest window's resolution. */
  refineShare: 0.04,
  refineHz: 8,
  /** A high note is measured over several periods, so that a sample's fraction counts for little. */
  minLagSeconds: 0.006,
  /** The least length of the stretches that are compared. */
  correlationSeconds: 0.025,
  /** The loudest recent frame is forgotten at this rate, so that a soft passage soon counts as loud. */
  peakDecayDbPerSecond: 6,
  /** The log odds of a voiced frame: a logistic fit, made stricter so that noise alone stays unvoiced. */
  voicing: { bias: -4.5, salience: 10, correlation: 2.5, levelDb: 0.1 },
};

export type LightSettings = typeof LIGHT;
