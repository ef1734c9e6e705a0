/** The default post-filter's constants. Those without a reason were chosen by PESQ and ESTOI. */
export const DEFAULT_FILTER_SETTINGS = {
  /** The model is fitted for the least error. Ears prefer a gentler mask, and a little less noise. */
  logSnrSlope: 0.85,
  logSnrOffset: -0.2,
  /** The weight of the track's comb, against what the model asks for. */
  combWeight: 1.3,
  /** The share of the way that the log SNR moves towards the cepstrally smoothed one, which is at most so far off. */
  cepstralShare: 0.1,
  cepstralReach: 4,
  /** Above about this log SNR, the model has the last word. */
  sureLogSnr: 2,
  /** How much of the gain depends on speech presence, where the SNR is low. */
  presenceShare: 0.2,
  floorDb: -35,

  /** Noise this far under the speech's peaks is left alone. For each decibel more of it, the floor falls by the slope. */
  quietDb: 41,
  floorSlope: 1.5,
  /** Only what gets less than this gain counts as noise there, so that a doubtful whisper does not. */
  noiseGain: 0.15,
  peakSeconds: 4,
  noiseSeconds: 2,
  /** The ear, too, makes little of a rumble. */
  cornerHz: 100,
};

/** A beam has already taken off much of the noise that was recorded, so less of it counts as none, and a room's tail counts too. */
export const BEHIND_A_BEAM = { quietDb: 54, noiseGain: 0.4 };

export type DefaultFilterSettings = typeof DEFAULT_FILTER_SETTINGS;
